"""The scripted model's server on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripted import gemini_api, messages_api, responses_api
from tests.support.scripted.wire import as_json

APIS = (messages_api, responses_api, gemini_api)  # Each answers None to a path that is not its own.


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    one_at_a_time = threading.Lock()

    def do_POST(self):
        path = self.path.partition("?")[0]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.one_at_a_time:
            answer = next(filter(None, (api.answer(path, body, self.server.script) for api in APIS)), None)
        kind, text = answer or as_json({})
        data = text.encode()
        self.send_response(200 if answer else 404)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def serve(script):
    """Start the model, and return its URL."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.script = script
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
