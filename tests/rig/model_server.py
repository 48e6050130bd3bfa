"""The HTTP side of the scripted model."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.request import Request
from rig.wire import anthropic, gemini, openai_chat, openai_responses

WIRE_BY_PATH_ENDING = {
    "/messages": anthropic,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}


class Handler(BaseHTTPRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError):  # Tests kill hosts in mid-request.
            super().handle()

    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET

    def do_POST(self):
        path = self.path.partition("?")[0]
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path.endswith(("/count_tokens", ":countTokens")):
            return self._send_json({"input_tokens": 100, "totalTokens": 100})
        wire = next((w for end, w in WIRE_BY_PATH_ENDING.items() if path.endswith(end)), None)
        if wire is None:
            return self.send_error(404)

        body = json.loads(content)
        step = self.server.answer(Request(wire, body))
        if self.server.closing.wait(step.delay):
            return None
        if body.get("stream") or path.endswith(":streamGenerateContent"):
            self._send("text/event-stream", "".join(wire.stream(step, body)))
        else:
            self._send_json(wire.response(step, body))

    def log_message(self, *arguments):
        pass

    def _send_json(self, value):
        self._send("application/json", json.dumps(value))

    def _send(self, content_type, text):
        content = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


class ModelServer(ThreadingHTTPServer):
    def __init__(self, listener, answer):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener  # Made in the sandbox's network, not in this process's.
        listener.bind(self.server_address)
        listener.listen()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.answer = answer
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
