from gridrl.ui.session.echoes import Echoes


def test_the_unchanged_value_of_a_removed_widget_is_no_change_but_a_return_is():
    echoes = Echoes()
    applied = []
    echoes.shown("reward", 1, 1)
    for value in (1, 2, 1):
        echoes.changed("reward", value, lambda value=value: applied.append(value))
    assert applied == [2, 1]
