"""Visitors without a browser: each speaks Streamlit's websocket protocol and waits for its page."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from time import perf_counter
from typing import NamedTuple
from urllib.parse import urlencode

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from gridrl.settings import links

LONGEST_WAIT = 600  # seconds


class Wait(NamedTuple):
    picture: float  # seconds until the first chart
    full: float  # until the page is complete


async def visit(address, page="", settings=None):
    """A new visitor. The settings may be a link's query."""
    request = BackMsg()
    request.rerun_script.page_name = "" if page == "environment" else page
    if settings:
        query = settings if isinstance(settings, str) else urlencode(links.to_query(settings))
        request.rerun_script.query_string = query
    url = address.replace("http", "ws") + "/_stcore/stream"
    async with (
        asyncio.timeout(LONGEST_WAIT),
        connect(url, max_size=None, open_timeout=120, ping_interval=None, proxy=None) as socket,
    ):
        await asyncio.sleep(0.3)  # so that a crowd is connected before anyone asks
        start, picture = perf_counter(), None
        await socket.send(request.SerializeToString())
        async for raw in socket:
            message = ForwardMsg.FromString(raw)
            element, waited = message.delta.new_element, perf_counter() - start
            assert not element.HasField("exception"), element.exception.message
            assert element.alert.format != element.alert.ERROR, element.alert.body
            if picture is None and element.HasField("vega_lite_chart"):
                picture = waited
            if (
                message.HasField("script_finished")
                and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
            ):
                return Wait(picture or waited, waited)
    raise ConnectionError("The server closed the connection before the page was complete.")


def crowd(address, visits, bystander=None):
    """Each visit's wait. With a bystander, also the waits of its visits meanwhile."""

    async def together():
        everyone, light = asyncio.gather(*(visit(address, *each) for each in visits)), []
        while bystander and not everyone.done():
            light.append((await visit(address, *bystander())).full)
        return (await everyone, light) if bystander else await everyone

    return asyncio.run(together())


def memory_mb(process):
    """Of the server and its workers. A page that several share counts once."""
    server, total = psutil.Process(process.pid), 0
    for member in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_full_info().pss
    return total / 1e6


@contextmanager
def memory_watched(process):
    """Yields a list that gathers a reading every 0.2 s."""
    readings, over = [memory_mb(process)], threading.Event()

    def watch():
        while not over.wait(0.2):
            readings.append(memory_mb(process))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield readings
    finally:
        over.set()
        watcher.join()
