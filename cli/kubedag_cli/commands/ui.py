"""`kubedag ui`."""

import socket

import click
from aiohttp import web

from kubedag_core import names
from kubedag_core.model import Invalid

from ..options import cluster_options, connect, wants_json
from ..terminal import print_json
from ..web.access import Access
from ..web.server import application

_USUAL_PORT = 8080


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: 8080, or a free one if it is taken.")
@click.option("--open", "launch", is_flag=True, help="Open the link in a browser.")
@click.option("--shared", is_flag=True, help="Serve others: each visitor signs in with their own Kubernetes token.")
@click.option("--address", metavar="IP", help="With --shared: where to listen. Default: 127.0.0.1.")
@click.option("--host", "hosts", metavar="NAME", multiple=True, help="With --shared: a host name of the page.")
@click.option("--offer", metavar="NAMESPACE", multiple=True, help="Another namespace to offer on the page.")
@cluster_options
def ui(
    port: int | None, launch: bool, shared: bool, address: str | None, hosts: tuple[str, ...], offer: tuple[str, ...]
) -> None:
    """Serve the web page on this machine. It acts with your kubeconfig, for whoever has the link that it prints."""
    if (address or hosts) and not shared:
        raise click.UsageError("--address and --host need --shared: your own credentials are served on loopback only")
    cluster = connect()
    if not shared:
        cluster.call("GET", f"/apis/{names.API_VERSION}")  # say now if there is no cluster, or no kubedag in it
    access = Access(cluster, shared=shared, hosts=hosts)
    listener = _listen(address or "127.0.0.1", port)
    link = f"http://127.0.0.1:{listener.getsockname()[1]}/" + ("" if shared else f"?token={access.token}")
    print_json({"url": link}) if wants_json() else click.echo(f"kubedag is at {link}\nPress Ctrl-C to stop.")
    if launch:
        click.launch(link)
    app = application(access, list(dict.fromkeys([cluster.namespace, *offer])))
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)


def _listen(address: str, port: int | None) -> socket.socket:
    both = address == "::" and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server(
            (address, _USUAL_PORT if port is None else port), family=family, dualstack_ipv6=both
        )
    except OSError as error:
        if port is None:
            return _listen(address, 0)
        raise Invalid(f"cannot listen on port {port} of {address}: {error.strerror}") from None
