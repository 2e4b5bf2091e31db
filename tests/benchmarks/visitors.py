"""Visitors without a browser: each speaks Streamlit's websocket protocol and waits for its page."""

import asyncio
from time import perf_counter
from urllib.parse import urlencode

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from gridrl.ui.session import links


async def visit(address, page="", settings=None):
    """Seconds from asking for the page, as a new visitor, until its script has finished."""
    request = BackMsg()
    request.rerun_script.page_name = "" if page == "environment" else page
    request.rerun_script.query_string = urlencode(links.to_query(settings)) if settings else ""
    url = address.replace("http", "ws") + "/_stcore/stream"
    async with connect(
        url, max_size=None, open_timeout=120, ping_interval=None, proxy=None
    ) as socket:
        await asyncio.sleep(0.3)  # so that a crowd is connected before anyone asks
        start = perf_counter()
        await socket.send(request.SerializeToString())
        async for raw in socket:
            message = ForwardMsg.FromString(raw)
            element = message.delta.new_element
            assert not element.HasField("exception"), element.exception.message
            if message.HasField("script_finished"):
                return perf_counter() - start


def crowd(address, visits):
    async def together():
        return await asyncio.gather(*(visit(address, *each) for each in visits))

    return asyncio.run(together())


def memory_mb(process):
    return psutil.Process(process.pid).memory_info().rss / 1e6
