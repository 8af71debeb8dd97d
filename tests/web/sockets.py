"""The web server's routes, as a page would use them."""

import contextlib
import http.client
import json
import socket
import uuid

import websocket

SMALL_WINDOW = [(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)]


def get(daemon, path, method="GET", **headers):
    with contextlib.closing(http.client.HTTPConnection(daemon.keys["web"], timeout=30)) as link:
        link.request(method, path, headers=headers)
        response = link.getresponse()
        response.body = response.read()
        return response


def connect(daemon, route, **options):
    address = daemon.keys["web"]
    # A socket of our own, so that no proxy in the environment is used.
    peer = socket.socket()
    for option in options.pop("sockopt", []):
        peer.setsockopt(*option)
    peer.settimeout(30)
    peer.connect(("127.0.0.1", int(address.rpartition(":")[2])))
    return websocket.create_connection(f"ws://{address}/ws/{route}", socket=peer, **options)


def request(op, **fields):
    return json.dumps({"v": 1, "id": str(uuid.uuid4()), "op": op, **fields})


def ask(page, op, **fields):
    page.send(request(op, **fields))
    return json.loads(page.recv())


def receive(page):
    topic, _, body = page.recv().partition(" ")
    return topic, json.loads(body)


def stalled_pages(daemon, each):
    """So many on each feed, which never read."""
    routes = ["camera", f"monitor?token={daemon.operator_token()}"] * each
    return [connect(daemon, route, sockopt=SMALL_WINDOW) for route in routes]
