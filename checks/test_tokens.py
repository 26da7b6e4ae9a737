"""Tokens shaped like each provider's, signed by PyJWT, work with the settings that the docs give."""

import json
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from conftest import with_tls

ISSUER, AUDIENCE, USER = "https://issuer.example/", "timemachine", "user_2abc"
NEW_KEY = {
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "ES384": lambda: ec.generate_private_key(ec.SECP384R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
}
KEYS = {algorithm: new_key() for algorithm, new_key in NEW_KEY.items()}


@dataclass
class Provider:
    settings: dict
    """Without their `TIMEMACHINE_JWT_`."""
    claims: object
    """Makes a token's claims from its audience and its rights."""


PROVIDERS = {
    "defaults": Provider({}, lambda aud, rights: {"aud": aud, "scope": " ".join(rights)}),
    "defaults, with scp": Provider({}, lambda aud, rights: {"aud": ["other", aud], "scp": rights}),
    "Auth0": Provider(
        {"RIGHTS_CLAIM": "permissions"},
        lambda aud, rights: {
            "aud": [aud, f"{ISSUER}userinfo"],
            "scope": "openid time:write time:all-users",
            "permissions": rights,
        },
    ),
    "Auth0, with a namespaced claim": Provider(
        {"RIGHTS_CLAIM": "https://app.example.com/roles"},
        lambda aud, rights: {"aud": aud, "https://app.example.com/roles": rights},
    ),
    "Clerk": Provider(
        {"AUDIENCE_CLAIM": "service", "RIGHTS_CLAIM": "rights"},
        # A phone app sends no Origin, so its token has no `azp`.
        lambda aud, rights: {"service": aud, "sid": "sess_1", "rights": rights or None},
    ),
    "Cognito, with groups": Provider(
        {"AUDIENCE_CLAIM": "client_id", "RIGHTS_CLAIM": "cognito:groups"},
        lambda aud, rights: {"client_id": aud, "scope": "openid", "cognito:groups": rights},
    ),
    "Cognito, with scopes": Provider(
        {"AUDIENCE_CLAIM": "client_id", "RIGHTS_PREFIX": "timemachine/"},
        lambda aud, rights: {
            "client_id": aud,
            "token_use": "access",
            "scope": " ".join(["openid", *(f"timemachine/{right}" for right in rights)]),
        },
    ),
    "Entra": Provider(
        {"USER_CLAIM": "oid", "RIGHTS_CLAIM": "roles"},
        lambda aud, rights: {
            "aud": aud,
            "sub": "other",
            "oid": USER,
            "scp": "time:write",
            "roles": rights,
        },
    ),
    "Keycloak": Provider(
        {"RIGHTS_CLAIM": "realm_access.roles,resource_access.timemachine.roles"},
        lambda aud, rights: {
            "aud": [aud, "account"],
            "realm_access": {"roles": ["offline_access", *rights[:1]]},
            "resource_access": {
                "timemachine": {"roles": rights[1:]},
                "account": {"roles": ["time:write"]},
            },
        },
    ),
}


class BehindAFirewall(SimpleHTTPRequestHandler):
    def do_GET(self):
        return super().do_GET() if self.headers["User-Agent"] else self.send_error(403)


@pytest.fixture(scope="module")
def jwks_url(tmp_path_factory, authority):
    folder = tmp_path_factory.mktemp("provider")
    keys = [
        jwt.get_algorithm_by_name(name).to_jwk(key.public_key(), as_dict=True) | {"kid": name}
        for name, key in KEYS.items()
    ]
    (folder / "jwks.json").write_text(json.dumps({"keys": keys}))
    handler = partial(BehindAFirewall, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = with_tls(server.socket, authority)
        threading.Thread(target=server.serve_forever).start()
        yield f"https://127.0.0.1:{server.server_port}/jwks.json"
        server.shutdown()


@pytest.fixture(scope="module")
def database(servers):
    return servers.new_database()


@pytest.fixture
def serve(servers, database, jwks_url, authority):
    """Starts a service, and gives a function that says what a token with some claims gets."""
    with ExitStack() as stack:

        def serve(**settings):
            settings = {"ISSUER": ISSUER, "AUDIENCE": AUDIENCE} | settings
            env = {f"TIMEMACHINE_JWT_{name}": value for name, value in settings.items()}
            env |= {"TIMEMACHINE_JWKS_URL": jwks_url, "TIMEMACHINE_CA_FILE": str(authority)}
            return partial(statuses, stack.enter_context(servers.serve(database, env)))

        yield serve


def statuses(client, claims, algorithm="RS256", key=None, user=USER):
    """Of reading the token's user, writing their timeline, and reading someone else."""
    claims = {"iss": ISSUER, "sub": USER, "exp": int(time.time()) + 600} | claims
    token = jwt.encode(claims, key or KEYS[algorithm], algorithm, {"kid": algorithm})
    headers = {"Authorization": f"Bearer {token}"}
    return (
        client.get(f"/v1/users/{user}/now", headers=headers).status_code,
        client.put(f"/v1/users/{user}/timelines/t", json={}, headers=headers).status_code,
        client.get("/v1/users/other/now", headers=headers).status_code,
    )


REFUSED, READS, WRITES, REACHES_ALL = (401,) * 3, (200, 403, 403), (200, 200, 403), (200,) * 3


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_providers_token_has_its_own_rights_and_no_more(serve, name):
    gets, claims = serve(**PROVIDERS[name].settings), PROVIDERS[name].claims
    everything = ["time:write", "time:all-users"]
    assert gets(claims(AUDIENCE, [])) == READS
    assert gets(claims(AUDIENCE, ["time:write"])) == WRITES
    assert gets(claims(AUDIENCE, everything)) == REACHES_ALL
    assert gets(claims("another-app", everything)) == REFUSED
    assert gets(claims(AUDIENCE, everything) | {"iss": "https://other.example/"}) == REFUSED


def test_a_right_without_the_prefix_counts_for_nothing(serve):
    gets = serve(RIGHTS_PREFIX="timemachine/")
    for scope in "time:write", "shop/time:write", "shop/timemachine/time:write":
        assert gets({"aud": AUDIENCE, "scope": scope}) == READS


def test_a_claim_that_is_named_replaces_the_default_one(serve):
    gets = serve(AUDIENCE_CLAIM="client_id", USER_CLAIM="user.id")
    assert gets({"client_id": AUDIENCE, "user": {"id": USER}}) == READS
    assert gets({"aud": AUDIENCE, "user": {"id": USER}}) == REFUSED
    assert gets({"client_id": AUDIENCE}) == REFUSED


def test_a_whole_number_names_a_user_in_any_claim_but_sub(serve):
    gets = serve(USER_CLAIM="user_id")
    for number in 88, 2**64 - 1:
        assert gets({"aud": AUDIENCE, "user_id": number, "sub": 5}, user=number) == READS
    for other in 88.5, 2**64 + 1, True, [88]:
        assert gets({"aud": AUDIENCE, "user_id": other}, user=88) == REFUSED


def test_any_one_of_several_audiences_will_do(serve):
    gets = serve(AUDIENCE="web, phone,")
    for audience in "web", "phone", ["other", "phone"]:
        assert gets({"aud": audience}) == READS
    for audience in "other", "", "web, phone,", []:
        assert gets({"aud": audience}) == REFUSED


def test_by_default_no_other_providers_claim_counts(serve):
    gets = serve()
    assert gets({"aud": AUDIENCE, "sub": 88}, user=88) == REFUSED
    assert gets({"client_id": AUDIENCE, "azp": AUDIENCE}) == REFUSED
    others = {"oid": "other", "permissions": ["time:write"], "roles": ["time:write"]}
    assert gets({"aud": AUDIENCE, "scope": "timemachine/time:write", **others}) == READS


@pytest.mark.parametrize("algorithm", KEYS)
def test_each_algorithm_is_verified(serve, algorithm):
    gets = serve()
    assert gets({"aud": AUDIENCE}, algorithm) == READS
    assert gets({"aud": AUDIENCE}, algorithm, NEW_KEY[algorithm]()) == REFUSED
    assert gets({"aud": AUDIENCE, "exp": 1}, algorithm) == REFUSED
