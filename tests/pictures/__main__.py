"""Makes the pictures in docs/pictures/ from the running app.

python -m tests.pictures             # all the pictures
python -m tests.pictures grid.png    # only the pictures named
"""

import sys

from tests.pictures import camera
from tests.pictures.subjects import PICTURES, Reader
from tests.serving import ROOT, chromium, server

FOLDER = ROOT / "docs/pictures"
PROJECTOR = {"width": 1366, "height": 650}


def make(name, context, address):
    path = FOLDER / name
    with context.new_page() as page:
        picture = PICTURES[name](Reader(page, address))
    if path.suffix == ".gif":
        camera.save_animation(picture, path)
    else:
        camera.save_picture(picture, path)
    print(f"{name}: {path.stat().st_size // 1000} kB")


def main(names):
    for name in names:
        if name not in PICTURES:
            sys.exit(f"There is no picture {name}. Choose from {', '.join(PICTURES)}.")
    # With no workers, a page never shows a partial result.
    with server(env={"GRIDRL_WORKERS": "0"}) as (address, _), chromium() as browser:
        context = browser.new_context(viewport=PROJECTOR)
        for name in names:
            make(name, context, address)


if __name__ == "__main__":
    main(sys.argv[1:] or list(PICTURES))
