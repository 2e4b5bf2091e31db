"""Takes a picture of a page, with numbered badges that point at the page's own elements."""

from io import BytesIO
from typing import NamedTuple

from PIL import Image
from playwright.sync_api import Locator

MARGIN = 8  # pixels around a cropped picture
BADGE_RADIUS = 13
STILL_TIME = 400  # milliseconds without a change, after which the page counts as drawn

# Each side's direction from an element's centre, as (across, down).
SIDES = {"left": (-1, 0), "right": (1, 0), "above": (0, -1), "below": (0, 1)}

HIDE_THE_REST = """
  #root *:not(.kept, .kept *) { visibility: hidden !important }
  .kept { visibility: visible }"""

ADD_OVERLAY = """shapes => document.body.insertAdjacentHTML("beforeend",
  `<svg width="100%" height="100%" style="position: fixed; inset: 0; z-index: 9999999"
    >${shapes}</svg>`)"""


class Badge(NamedTuple):
    element: Locator
    side: str
    distance: int = 24  # pixels from the element's edge to the badge's centre
    has_line: bool = True  # from the badge to the element


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def box_of(element):
    """Fails if the element is missing or hidden."""
    box = element.bounding_box()
    assert box, f"{element} is hidden"
    return Box(box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])


def around(boxes):
    return Box(
        min(box.left for box in boxes) - MARGIN,
        min(box.top for box in boxes) - MARGIN,
        max(box.right for box in boxes) + MARGIN,
        max(box.bottom for box in boxes) + MARGIN,
    )


def screenshot(page):
    return Image.open(BytesIO(page.screenshot())).convert("RGB")


def cropped(image, box):
    left = max(box.left, 0)
    top = max(box.top, 0)
    right = min(box.right, image.width)
    bottom = min(box.bottom, image.height)
    return image.crop((left, top, right, bottom))


def show_only(page, elements):
    """Keeps pieces of the neighbouring elements out of a cropped picture."""
    page.add_style_tag(content=HIDE_THE_REST)
    for element in elements:
        element.evaluate("element => element.classList.add('kept')")


def wait_until_still(visitor):
    """Charts are drawn and resized for a while after the server has finished."""
    page = visitor.page
    page.mouse.move(page.viewport_size["width"] - 1, 0)  # so that no tooltip shows
    visitor.figures.first.wait_for()
    before = None
    for _ in range(100):
        visitor.settle()
        now = page.screenshot()
        is_working = page.get_by_role("progressbar").count() > 0
        if now == before and not is_working:
            return
        before = now
        page.wait_for_timeout(STILL_TIME)
    raise TimeoutError(f"{page.url} keeps changing")


def drawn_badge(number, badge):
    """The badge as SVG, and the box of its circle."""
    box = box_of(badge.element)
    across, down = SIDES[badge.side]
    edge_x = (box.left + box.right + across * (box.right - box.left)) / 2
    edge_y = (box.top + box.bottom + down * (box.bottom - box.top)) / 2
    x = edge_x + across * badge.distance
    y = edge_y + down * badge.distance
    svg = ""
    if badge.has_line:
        svg += f'<path d="M{edge_x},{edge_y} L{x},{y}" stroke="black" stroke-width="2"/>'
    svg += f"""
      <circle cx="{x}" cy="{y}" r="{BADGE_RADIUS}" fill="#ffe600" stroke="black" stroke-width="2"/>
      <text x="{x}" y="{y}" fill="black" font-size="18" font-weight="bold" text-anchor="middle"
        dominant-baseline="central">{number}</text>"""
    return svg, Box(x - BADGE_RADIUS, y - BADGE_RADIUS, x + BADGE_RADIUS, y + BADGE_RADIUS)


def annotated(visitor, badges, crop_to=()):
    """The whole window with its badges, or only the elements of `crop_to` with their badges."""
    page = visitor.page
    wait_until_still(visitor)
    shapes = ""
    boxes = [box_of(element) for element in crop_to]
    for number, badge in enumerate(badges, 1):
        svg, box = drawn_badge(number, badge)
        shapes += svg
        boxes.append(box)

    if crop_to:
        show_only(page, crop_to)
    page.evaluate(ADD_OVERLAY, shapes)
    image = screenshot(page)
    if crop_to:
        return cropped(image, around(boxes))
    return image


def with_palette(image):
    """A palette makes the file about a third of the size."""
    return image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)


def save_picture(image, path):
    with_palette(image).save(path, optimize=True)


def save_animation(frames, path, frame_time=200, last_frame_time=3000):
    """The frames share a palette, so the file stores only what changes. Times are milliseconds."""
    width, height = frames[0].size
    samples = [frames[0], frames[len(frames) // 4], frames[len(frames) // 2], frames[-1]]
    sheet = Image.new("RGB", (width, height * len(samples)))
    for index, sample in enumerate(samples):
        sheet.paste(sample, (0, index * height))
    palette = with_palette(sheet)

    first, *rest = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    times = [frame_time] * len(rest) + [last_frame_time]
    first.save(path, save_all=True, append_images=rest, duration=times, loop=0, optimize=True)
