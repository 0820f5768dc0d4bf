"""A class follows the lesson plan's links at once. Each visitor speaks as a browser's tab does."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from pages.widgets.navigation import PAGES
from tests.browser.driver import ROOT, serve

N_VISITORS = 20
PATIENCE_SECONDS = 240
PLAN = (ROOT / "docs" / "lesson-plan.md").read_text(encoding="utf-8")
LINKS = re.findall(r"\(http://localhost:8501/(\w+)\??([^)]*)\)", PLAN)
PICTURES = {"bidi_component", "plotly_chart", "imgs"}


def run(tab, page, query):
    """The elements of one run of a page, by kind."""
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = page, query
    tab.send(request.SerializeToString())
    elements = []
    while True:
        message = ForwardMsg.FromString(tab.recv(PATIENCE_SECONDS))
        if kind := message.delta.new_element.WhichOneof("type"):
            elements.append((kind, getattr(message.delta.new_element, kind)))
        is_rerun = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        if message.HasField("script_finished") and not is_rerun:
            return elements


def see_picture(tab, page, query):
    """Ask again while the page shows the progress of background work."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        elements = run(tab, page, query)
        for kind, element in elements:
            is_complaint = kind == "alert" and element.format in (Alert.ERROR, Alert.WARNING)
            assert kind != "exception" and not is_complaint, (page, query, element)
        if "progress" not in (kinds := {kind for kind, _ in elements}):
            assert kinds & PICTURES, (page, query, kinds)
            return
        time.sleep(3)
    raise AssertionError(f"{page}?{query} never showed a picture")


def test_the_plan_links_to_every_teaching_page():
    lessons = {name for name, page in PAGES.items() if page.group == "Learn"}
    assert {page for page, _ in LINKS} == lessons


def test_twenty_visitors_at_once_on_a_cold_server(tmp_path):
    together = threading.Barrier(N_VISITORS, timeout=PATIENCE_SECONDS)

    def visit(number):
        address = f"{server.url.replace('http', 'ws')}/_stcore/stream"
        options = {"max_size": None, "ping_interval": None, "open_timeout": PATIENCE_SECONDS}
        with connect(address, subprotocols=["streamlit"], proxy=None, **options) as tab:
            together.wait()
            # They arrive on different pages and share out the links; some then wait for one map.
            shared = ("map_of_sounds", "") if number % 4 == 0 else LINKS[0]
            for link in *LINKS[number::N_VISITORS], shared:
                see_picture(tab, *link)

    with (
        serve(tmp_path, ARCHESONG_CLASSROOM="1") as server,
        ThreadPoolExecutor(N_VISITORS) as visitors,
    ):
        list(visitors.map(visit, range(N_VISITORS)))
    assert "Traceback" not in (tmp_path / "server.log").read_text(encoding="utf-8")
