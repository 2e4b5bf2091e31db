import io
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import gridrl
from gridrl.ui.session import links
from tests.serving import CHART, link, press, server
from tests.ui.apps import PAGES, settings_for

expect.set_options(timeout=20_000)


def settle(page):
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.wait_for_selector(f"{CHART} .marks")
    page.wait_for_timeout(500)


def centre(page, row, column, columns=4):
    box = (
        page.locator(f"{CHART} .mark-rect.role-mark:not([class*=brush]) path")
        .nth(row * columns + column)
        .bounding_box()
    )
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(page, *cell):
    settle(page)
    page.mouse.click(*centre(page, *cell))


def drag(page, start, stop):
    settle(page)
    page.mouse.move(*centre(page, *start))
    page.mouse.down()
    page.mouse.move(*centre(page, *stop), steps=8)
    page.mouse.up()


def state_of(page):
    return links.from_query(dict(parse_qsl(urlsplit(page.url).query)))


def expect_map(page, rows):
    for _ in range(100):
        if state_of(page)["world"].map == tuple(rows.split()):
            break
        page.wait_for_timeout(100)
    assert state_of(page)["world"].map == tuple(rows.split())


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_as_a_fresh_servers_first_visit(name, visit):
    with server() as (address, _):
        page = visit(f"{address}/{'' if name == 'environment' else name}")
        grid = page.locator(f"{CHART} .marks").first
        expect(grid).to_contain_text("+1")
        expect(page.get_by_test_id("stSidebar")).to_contain_text("Discount γ")
        expect(page.get_by_test_id("stTopNavLink")).to_have_count(5)
        box = grid.bounding_box()
        assert box["height"] > 150 and box["y"] + box["height"] <= 768
        page.goto("about:blank")


def test_clicking_a_cell_opens_its_backup(address, visit):
    page = visit(link(address, "planning", settings_for("planning", tab="backup")))
    click(page, 0, 2)
    expect(page.get_by_text("The maximum is boxed")).to_contain_text("0.9578")
    expect(page.get_by_role("combobox", name="Cell")).to_have_value("(3, 3)")


def test_playback_runs_without_the_server(address, visit):
    page = visit(link(address, "planning", settings_for("planning", tab="playback")))
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.reload()
    chart = page.locator(CHART)
    expect(chart).to_contain_text("Sweep 0 of 29")
    settle(page)
    sent.clear()
    press(page, "forward")
    expect(chart).to_contain_text("Sweep 1 of 29")
    expect(chart).to_contain_text("0.792")
    press(page, "speed")
    press(page, "play")
    expect(chart).to_contain_text("Sweep 29 of 29")
    press(page, "back")
    expect(chart).to_contain_text("Sweep 28 of 29")
    chart.locator("input[type=range]").fill("5")
    press(page, "play")
    press(page, "play")
    page.wait_for_timeout(300)
    paused = chart.locator("input[type=range]").input_value()
    page.wait_for_timeout(500)
    assert 5 <= int(paused) < 29 and chart.locator("input[type=range]").input_value() == paused
    assert not sent


def test_driving_by_keys_and_buttons(address, visit):
    page = visit(link(address, "environment", settings_for("environment", "cliff")))
    page.get_by_role("tab", name="Drive").click()
    expect(page.get_by_text("Press an arrow key")).to_be_visible()
    settle(page)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("This episode so far")).to_contain_text("1 step, return −100")
    page.locator(".st-key-drive-up button:visible").click()
    expect(page.get_by_text("This episode so far")).to_contain_text("2 steps, return −101")


def test_painting(address, visit):
    page = visit(link(address, "environment", settings_for("environment", tab="edit")))
    click(page, 0, 0)
    expect_map(page, "#..G .#.P S...")
    page.get_by_role("radio", name="Pit").click()
    click(page, 0, 0)
    expect_map(page, "P..G .#.P S...")
    page.get_by_role("radio", name="Wall").click()
    drag(page, (1, 2), (2, 3))
    expect_map(page, "P..G .### S.##")
    page.get_by_role("tabpanel").get_by_role("button", name="Undo").click()
    expect_map(page, "P..G .#.P S...")
    page.get_by_role("radio", name="Teleport").click()
    click(page, 2, 1)
    expect(page.get_by_text("Now click its destination")).to_be_visible()
    click(page, 0, 2)
    expect_map(page, "P..G .#.P SA..")
    assert state_of(page)["world"].cells["A"].to == (0, 2)


def test_painting_a_policy(address, visit):
    page = visit(
        link(address, "planning", settings_for("planning", "fire", tab="paint", action="right"))
    )
    drag(page, (0, 0), (0, 2))
    expect(page.get_by_text("Your policy is worth")).to_contain_text("worth 0.4435")


def test_uploading_a_file(address, visit, tmp_path):
    (tmp_path / "**room**.csv").write_bytes("\ufeff;;2\r\nS;X;-0,5\r\n".encode())
    page = visit(link(address, "environment", settings_for("environment", tab="load")))
    page.locator("input[type=file]").set_input_files(tmp_path / "**room**.csv")
    page.get_by_role("button", name="Use this world").click()
    expect_map(page, "..A S#B")


def test_a_link_gives_another_visitor_the_same_page(address, visit):
    page = visit(address)
    page.get_by_role("spinbutton", name="Noise").fill("0.35")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-headline")).to_contain_text("35%")
    page.get_by_test_id("stTopNavLink").filter(has_text="TD").click()
    page.get_by_role("spinbutton", name="Power").first.fill("0.25")
    page.keyboard.press("Enter")
    expect(page.get_by_text("α n^−0.25")).to_contain_text("noise 0.35")
    page.get_by_role("button", name="Share").click()
    shared = page.get_by_test_id("stPopoverBody").locator("code").first.inner_text()
    assert shared == page.url
    settle(page)
    with server() as (fresh_address, _):
        other = visit(shared.replace(address, fresh_address))
        expect(other.locator(f"{CHART} .marks").first).to_have_text(
            page.locator(f"{CHART} .marks").first.text_content()
        )
        other.goto("about:blank")


def test_downloads(address, visit):
    page = visit(f"{address}/planning")
    settle(page)
    page.get_by_role("button", name="Share").click()

    def download(name):
        with page.expect_download() as started:
            page.get_by_test_id("stPopoverBody").get_by_role("button", name=name).first.click()
        return started.value.path().read_bytes()

    assert gridrl.parse(download("World file").decode()) == gridrl.preset("aima")
    values = pd.read_csv(io.BytesIO(download("Values CSV"))).set_index(["row", "column"])
    assert values.value[2, 0] == pytest.approx(0.7453, abs=1e-4)
    assert download("PNG").startswith(b"\x89PNG")
    assert download("SVG").startswith(b"<svg") and b"0.745" in download("SVG")


def test_walking_the_course(address, visit):
    page = visit(f"{address}/?lesson=return")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("The maximum is boxed")).to_be_visible()
    assert "/planning?" in page.url
    page.reload()
    page.get_by_role("button", name="Previous").click()
    expect(page.get_by_text("with a discounted return")).to_contain_text("0.344")


def test_a_long_job_shows_progress_and_can_be_stopped(address, visit):
    settings = settings_for("compare", seeds=100)
    settings["training"]["shared"]["episodes"] = 10_000
    page = visit(address)
    page.goto(link(address, "compare", settings))
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_text("steps so far")).to_be_visible()
    page.locator(".st-key-comparison-stop button").click()
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()
    expect(page.get_by_text("steps so far")).to_have_count(0)


def test_back_returns_to_earlier_settings_and_an_emptied_box_loses_nothing(address, visit):
    page = visit(address)
    noise, headline = page.get_by_role("spinbutton", name="Noise"), page.locator(".st-key-headline")
    for typed in ("0.3", "0.4", ""):
        noise.fill(typed)
        page.keyboard.press("Enter")
        settle(page)
        expect(noise).to_have_value(typed or "0.4")
    page.get_by_test_id("stTopNavLink").filter(has_text="TD").click()
    expect(headline).to_contain_text("greedy policy")
    page.evaluate("history.back()")
    expect(headline).to_contain_text("40%")
    settle(page)
    page.evaluate("history.back()")
    expect(headline).to_contain_text("30%")


def test_an_entry_stays_open_while_it_is_edited(address, visit):
    page = visit(f"{address}/compare")
    sidebar = page.get_by_test_id("stSidebar")
    settle(page)
    sidebar.get_by_text("SARSA").click()
    page.get_by_role("combobox", name="Algorithm").wait_for()
    settle(page)
    page.get_by_role("combobox", name="Algorithm").click()
    page.get_by_role("option", name="Q-learning", exact=True).click()
    expect(sidebar).to_contain_text("Q-learning (2)")
    settle(page)
    page.get_by_role("spinbutton", name="Power").first.fill("0.25")
    page.keyboard.press("Enter")
    expect(sidebar).to_contain_text("Q-learning, α n^−0.25")
    expect(page.get_by_role("spinbutton", name="Power").first).to_be_visible()
