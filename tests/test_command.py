import pytest
from streamlit import config
from streamlit.web import bootstrap

from gridrl import command


@pytest.mark.parametrize(
    ("flags", "address"), [([], "localhost"), (["--server.address", "127.0.0.2"], "127.0.0.2")]
)
def test_it_listens_on_localhost_unless_told_otherwise(flags, address, monkeypatch):
    started = []
    monkeypatch.setattr("sys.argv", ["gridrl", *flags])
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr(config, "_main_script_path", None)
    monkeypatch.setattr(bootstrap, "load_config_options", lambda flag_options: None)
    monkeypatch.setattr(
        "streamlit.web.cli._main_run",
        lambda app, args, flag_options: started.append((app, flag_options)),
    )
    with pytest.raises(SystemExit):
        command.main()
    [(app, options)] = started
    assert app.endswith("app.py") and options["server_address"] == address
