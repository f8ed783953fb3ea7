#!/usr/bin/env python3
"""clients.py half-close|flood|endless-chunk|idle PORT: HTTP clients with bad manners, for an exporter on loopback."""
import socket
import sys
import urllib.request


def connect(port: int) -> socket.socket:
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(120)
    client.connect(("127.0.0.1", port))
    return client


def half_close(port: int) -> None:
    """Prints the answer to the request on standard input, as `nc -N` does."""
    with connect(port) as client:
        client.sendall(sys.stdin.buffer.read())
        client.shutdown(socket.SHUT_WR)
        while piece := client.recv(1 << 16):
            sys.stdout.buffer.write(piece)


def flood(port: int, start: bytes, repeated: bytes) -> None:
    """Sends 100 MB and reads nothing, until the exporter stops taking it."""
    with connect(port) as client:
        client.settimeout(1)
        try:
            client.sendall(start)
            for _ in range(100):
                client.sendall(repeated * (10**6 // len(repeated)))
        except OSError:
            pass


def idle(port: int) -> None:
    """Prints a scrape that is made while 150 connections say nothing."""
    clients = [connect(port) for _ in range(150)]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    sys.stdout.buffer.write(opener.open(f"http://127.0.0.1:{port}/metrics", timeout=120).read())
    for client in clients:
        client.close()


def main() -> None:
    manner, port = sys.argv[1], int(sys.argv[2])
    if manner == "flood":
        flood(port, b"", b"GET /metrics HTTP/1.1\r\n\r\n")
    elif manner == "endless-chunk":
        flood(port, b"GET /metrics HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", b"0")
    else:
        {"half-close": half_close, "idle": idle}[manner](port)


if __name__ == "__main__":
    main()
