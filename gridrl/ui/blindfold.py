"""What the rest of the page must not give away while a visitor plays blindfold."""

from gridrl.ui.session.state import Session


def hides_means(session: Session) -> bool:
    """A bandit's rules are the very means that its player is trying to find."""
    view = session.settings.environment
    is_playing = session.page == "environment" and view.tab == "play"
    return is_playing and view.blindfold and session.settings.world.rules.is_bandit
