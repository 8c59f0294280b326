"""Whom the server answers, and the owner's way back to their work. Everything stays on loopback."""

import http.client
import io
import socket
import zipfile

from driving import Dashboard, Server

from cfr_app import serving
from cfr_app.workspace import keys
from cfr_app.workspace.store import Store
from cfr_core.storage import dumps

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def handshake(server, host):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("GET", "/_stcore/stream", headers={**HANDSHAKE, "Host": f"{host}:{server.port}"})
    status = connection.getresponse().status
    connection.close()
    return status


def test_only_known_names_reach_the_app(server):
    hosts = ["localhost", "127.0.0.1", "rebound.example", "localhost.rebound.example"]
    assert [handshake(server, host) for host in hosts] == [101, 101, 403, 403]


def test_a_shared_server_answers_to_its_own_names_and_those_given(monkeypatch):
    monkeypatch.setattr(socket, "getfqdn", lambda: "lab.example")
    monkeypatch.setattr(serving, "_own_addresses", lambda: ["192.0.2.7"])
    shared = {"lab.example", "192.0.2.7", socket.gethostname(), "proxy.example", "localhost"}
    assert shared <= set(serving.allowed_hosts("0.0.0.0", ["proxy.example"]))
    assert not {"lab.example", "192.0.2.7", "*"} & set(serving.allowed_hosts("127.0.0.1", []))


def test_no_outside_service_is_asked_for_our_address(monkeypatch):
    """Streamlit's two reasons to ask, acted out with no server and no socket."""
    from streamlit import net_util
    from streamlit.web import bootstrap, cli
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    asked, started = [], []
    monkeypatch.setattr(net_util, "get_external_ip", lambda: asked.append("external"))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: asked.append("internal"))
    monkeypatch.setattr(socket, "getfqdn", lambda: "lab.example")
    monkeypatch.setattr(serving, "_announce", lambda *_: None)
    monkeypatch.setattr(cli, "main", lambda flags, **_: started.extend(flags))
    serving.serve("0.0.0.0", None, [], open_browser=False)
    bootstrap._print_url(False)
    assert not is_url_from_allowed_origins("http://foreign.example")
    assert ("--server.address=0.0.0.0" in started, asked) == (True, [])


def test_the_start_up_link_brings_the_owners_work_to_any_browser(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("TC_EXPLORER_HOME", str(tmp_path))
    earlier = keys.new_key()
    Store(keys.folder_of(earlier)).put("table.kept-before-the-upgrade", "rows")
    Store(keys.folder_of(earlier)).choose({"report.section": "Workspace"})

    def own_key(visitor):
        return visitor.page.locator("code").text_content()

    with (
        Server() as server,
        Dashboard(browser, server.url) as first,
        Dashboard(browser, server.url) as second,
    ):
        first.context.add_cookies([{"name": "tc_explorer_visitor", "value": earlier, "url": server.url}])
        assert own_key(first.open("report")) == earlier
        owner = (tmp_path / "key").read_text()
        assert own_key(first.open(f"report?key={owner}")) == owner
        assert "table.kept-before-the-upgrade" in Store(keys.folder_of(owner)).names()
        assert own_key(second.open(f"report?key={owner}")) == owner
        assert owner not in second.page.url
        assert own_key(second.open("report")) == owner


def test_a_workspace_above_200_mb_opens_and_can_be_undone(dashboard, tmp_path):
    (first := tmp_path / "first.tcx").write_bytes(dumps({"studies": {}}, "workspace"))
    buffer = io.BytesIO(first.read_bytes())
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("blocks/padding", bytes(210 * 2**20))
    (large := tmp_path / "large.tcx").write_bytes(buffer.getvalue())
    dashboard.open("report").click("Workspace").upload(first).upload(large)
    large.unlink()
    assert "Your earlier work is back" in dashboard.click("Go back to it").text
