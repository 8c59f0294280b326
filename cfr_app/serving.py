"""Starting the server: whom it answers, and the link that opens the owner's work."""

import os
import socket
import threading
import time
import tomllib
from collections.abc import Sequence

from cfr_app.locations import SITE
from cfr_app.workspace.keys import ensure_owner_key, new_ticket
from cfr_core.errors import StorageError

_EVERY_INTERFACE = ("0.0.0.0", "::")


def forbid_address_lookups() -> None:
    """Streamlit asks an outside service for this machine's address, also when a foreign page connects.

    It has no setting for that, and would then trust pages served from that address.
    """
    from streamlit import net_util

    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def allowed_hosts(address: str, named: Sequence[str]) -> list[str]:
    """The names under which the server may be reached. A page that rebinds its own name has none of them."""
    settings = tomllib.loads((SITE / ".streamlit/config.toml").read_text("utf-8"))
    hosts = [*settings["server"]["allowedHosts"], *named]
    if address not in hosts:
        hosts += [socket.gethostname(), f"{socket.gethostname()}.local", socket.getfqdn()]
        hosts += _own_addresses() if address in _EVERY_INTERFACE else [address]
    return list(dict.fromkeys(hosts))


def _own_addresses() -> list[str]:
    import psutil

    return [
        found.address.partition("%")[0]
        for interface in psutil.net_if_addrs().values()
        for found in interface
        if found.family in (socket.AF_INET, socket.AF_INET6)
    ]


def serve(address: str, port: int | None, hosts: Sequence[str], open_browser: bool) -> None:
    from streamlit.web.cli import main as streamlit

    forbid_address_lookups()
    named = [*hosts, *os.environ.get("STREAMLIT_SERVER_ALLOWED_HOSTS", "").split()]
    flags = [
        f"--server.address={address}",
        "--server.headless=true",
        "--logger.hideWelcomeMessage=true",
        *(f"--server.allowedHosts={host}" for host in allowed_hosts(address, named)),
        *([f"--server.port={port}"] if port else []),
    ]
    threading.Thread(target=_announce, args=(address, open_browser), daemon=True).start()
    streamlit(["run", str(SITE / "app.py"), *flags], prog_name="tc-explorer")


def _announce(address: str, open_browser: bool) -> None:
    from streamlit import cli_util, config, runtime

    # Only a server that has started knows its port.
    while not runtime.exists() or runtime.get_instance().state == runtime.RuntimeState.INITIAL:
        time.sleep(0.02)
    port, base = config.get_option("server.port"), config.get_option("server.baseUrlPath").strip("/")
    scheme = "https" if config.get_option("server.sslCertFile") else "http"

    def url(host: str) -> str:
        return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}/{base}"

    link = url("127.0.0.1" if address in _EVERY_INTERFACE else address)
    try:
        lines = ["This private link opens your work in any browser:", f"  {link}?key={ensure_owner_key()}"]
        link += f"?key={new_ticket()}"
    except (StorageError, OSError) as error:
        lines = [f"Your key could not be kept, so each browser has its own work. {error}", f"  {link}"]
    if address in _EVERY_INTERFACE:
        lines.append(f"Others use {url(socket.gethostname())}")
    print("Tc Explorer is running; Ctrl+C stops it.", *lines, sep="\n", flush=True)
    if open_browser:
        cli_util.open_browser(link)
