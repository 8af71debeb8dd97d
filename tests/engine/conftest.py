import functools
import http.server
import threading

import pytest
from web.browser import Browser


@pytest.fixture
def browser():
    made = Browser()
    yield made
    made.driver.quit()


@pytest.fixture
def host(tmp_path):
    """The address of a plain web server on `tmp_path`."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
