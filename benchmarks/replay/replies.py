"""Keep a model's replies in a folder, so that measuring again costs nothing."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen


@contextmanager
def remembered(base_url, folder):
    """Yield the address of a server on loopback that passes each new request on to the one at `base_url`."""
    folder.mkdir(parents=True, exist_ok=True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            asked = json.loads(body)
            path = (
                folder / f"{hashlib.sha256(json.dumps([asked['model'], asked['messages']]).encode()).hexdigest()}.json"
            )
            try:
                if not path.exists():
                    headers = {
                        name: self.headers[name] for name in ("Authorization", "Content-Type") if self.headers[name]
                    }
                    with urlopen(Request(f"{base_url}/chat/completions", body, headers)) as answer:
                        path.write_bytes(answer.read())
                status, reply = 200, path.read_bytes()
            except HTTPError as error:
                status, reply = error.code, error.read()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
