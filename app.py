from gridrl.ui import shell

shell.run()
