"""What the server keeps for one visitor. `state.Session` lists the parts."""
