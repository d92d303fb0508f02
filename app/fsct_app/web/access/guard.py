"""Keep other web pages, and anyone without the password, away from frames and poses."""

import base64
import secrets
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from fsct_app.web.access.listening import Place

MAX_UPLOAD = 4 * 2**30  # bytes
_HEADERS = {
    # Gradio needs inline scripts and eval. Nothing may come from, or go to, another host.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware, for requests and sockets alike."""

    def __init__(self, app: ASGIApp, place: Place) -> None:
        self._app, self._place = app, place
        # Safari does not repeat a password on sockets, so a cookie stands for it.
        self._cookie, self._token = f"fsct-{secrets.token_hex(4)}", secrets.token_urlsafe(32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, refusal = HTTPConnection(scope), None
        if not self._is_from_own_page(request):
            refusal = PlainTextResponse("Only the app's own page may ask this.", 403)
        elif not self._has_password(request):
            refusal = PlainTextResponse(
                "The password, please.", 401, {"WWW-Authenticate": 'Basic realm="fsct"'}
            )
        elif int(request.headers.get("content-length", 0)) > MAX_UPLOAD:
            refusal = PlainTextResponse(f"An upload may be up to {MAX_UPLOAD >> 30} GB.", 413)
        if refusal:
            return await (refusal if scope["type"] == "http" else WebSocketClose(1008))(
                scope, receive, send
            )

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # Photos, videos and backups stay out of the browser's cache.
                if scope["path"].startswith("/fsct/"):
                    headers["Cache-Control"] = "no-store"
                if self._place.password and self._cookie not in request.cookies:
                    secure = "; Secure" if self._place.certificate else ""
                    headers.append(
                        "Set-Cookie",
                        f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict{secure}",
                    )
            await send(message)

        return await self._app(scope, receive, send_with_headers)

    def _is_from_own_page(self, request: HTTPConnection) -> bool:
        headers, host = request.headers, request.headers.get("host", "").lower()
        name = host.rpartition("]")[0][1:] if host.startswith("[") else host.partition(":")[0]
        if not self._place.accepts(name):
            return False
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return False
        # Images and scripts are fetched with no Origin. A link to the page itself is harmless.
        is_link = request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        return is_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")

    def _has_password(self, request: HTTPConnection) -> bool:
        if not self._place.password:
            return True
        given = b""
        with suppress(ValueError):
            given = base64.b64decode(
                request.headers.get("authorization", "").removeprefix("Basic ")
            ).partition(b":")[2]
        cookie = request.cookies.get(self._cookie, "").encode()
        return secrets.compare_digest(
            given, self._place.password.encode()
        ) or secrets.compare_digest(cookie, self._token.encode())
