"""Deliveries reach a receiver over HTTPS with a private authority, and by way of tinyproxy."""

from contextlib import contextmanager

import httpx
import pytest
from standardwebhooks import Webhook

from conftest import with_tls
from receiver import Receiver
from releases.servers import environment, free_port, is_listening, running, wait_until
from workload import call

TITLE = "내일 끝나요, Grüße 🎉"
TOKEN = "Bearer for-the-gateway"


@pytest.fixture
def secure(authority):
    receiver = Receiver()
    receiver.socket = with_tls(receiver.socket, authority)
    receiver.url = receiver.url.replace("http:", "https:")
    with receiver.serving():
        yield receiver


@pytest.fixture
def proxy(tmp_path):
    """Its URL, with its user and password. It writes each request to `proxy.log`."""
    port, config = free_port(), tmp_path / "tinyproxy.conf"
    config.write_text(
        f'Port {port}\nListen 127.0.0.1\nBasicAuth sender hunter2\nLogFile "{tmp_path}/proxy.log"\n'
    )
    with running(["tinyproxy", "-d", "-c", str(config)], environment()):
        wait_until("the proxy listens", lambda: is_listening(port))
        yield f"http://sender:hunter2@127.0.0.1:{port}"


@contextmanager
def serving(servers, **settings):
    settings = {"TIMEMACHINE_WEBHOOK_HOSTS": "127.0.0.1", **settings}
    with servers.serve(servers.new_database(), settings) as client:
        call(client, "PUT", "users/é/offset", {"at": "2027-03-01", "rate": 0})
        daily = {"at": "2027-03-01 09:00", "rrule": "FREQ=DAILY", "title": TITLE}
        call(client, "PUT", "users/é/timelines/t/entries/e", daily)
        yield client


def step(client, url):
    """Gives the webhook's secret, and the reply to an advance over one occurrence."""
    made = call(client, "PUT", "webhooks/app", {"url": url, "headers": {"Authorization": TOKEN}})
    advance = {"by": "1d", "deliver": "step"}
    return made["secret"], client.post("/v1/users/é/offset/advance", json=advance)


def check_delivery(client, receiver):
    secret, reply = step(client, receiver.url)
    assert reply.is_success, reply.text
    body, headers = receiver.take()
    assert Webhook(secret).verify(body, headers)["data"]["title"] == TITLE
    headers = httpx.Headers(headers)
    assert headers["Authorization"] == TOKEN and "Proxy-Authorization" not in headers


def test_a_private_authority_is_trusted_only_when_it_is_named(servers, authority, secure):
    # SSL_CERT_FILE stands for the system's. Each still counts beside the other.
    right, other = str(authority), str(authority.with_name("other.crt"))
    for systems, own in (right, ""), (right, other), (other, right):
        with serving(servers, SSL_CERT_FILE=systems, TIMEMACHINE_CA_FILE=own) as client:
            check_delivery(client, secure)
    with serving(servers) as client:
        assert "certificate" in step(client, secure.url)[1].json()["detail"]
    assert secure.deliveries.empty()


def test_every_call_goes_by_the_proxy_and_the_host_list_still_holds(
    servers, authority, secure, receiver, proxy, tmp_path
):
    settings = {"TIMEMACHINE_CA_FILE": str(authority), "NO_PROXY": "*"}
    with serving(servers, TIMEMACHINE_WEBHOOK_PROXY=proxy, **settings) as client:
        check_delivery(client, secure)
        check_delivery(client, receiver)
        unlisted = {"url": receiver.url.replace("127.0.0.1", "localhost")}
        assert client.put("/v1/webhooks/other", json=unlisted).json()["field"] == "url"
    log = (tmp_path / "proxy.log").read_text()
    assert f"CONNECT {secure.host}" in log and f"POST {receiver.url}" in log

    wrong = proxy.replace("hunter2", "hunter3")
    with serving(servers, TIMEMACHINE_WEBHOOK_PROXY=wrong, **settings) as client:
        detail = step(client, secure.url)[1].json()["detail"]
        assert "through the proxy" in detail and "hunter3" not in detail
    assert secure.deliveries.empty()


def test_the_usual_proxy_variables_have_no_effect(
    servers, authority, secure, receiver, proxy, tmp_path
):
    usual = dict.fromkeys(["HTTPS_PROXY", "https_proxy", "http_proxy", "ALL_PROXY"], proxy)
    with serving(
        servers, TIMEMACHINE_CA_FILE=str(authority), NO_PROXY="", no_proxy="", **usual
    ) as client:
        check_delivery(client, secure)
        check_delivery(client, receiver)
    assert "Request" not in (tmp_path / "proxy.log").read_text()
