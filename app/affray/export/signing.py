"""The reviewer's Ed25519 key, and signatures in OpenSSH's SSHSIG form."""

import hashlib
import textwrap
from base64 import b64decode, b64encode
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from affray.core.errors import AffrayError
from affray.core.files import writing
from affray.core.locks import holding
from affray.core.places import home

_MAGIC, _ALGORITHM = b"SSHSIG", b"ssh-ed25519"
_PURPOSE = b"file", b"", b"sha512"  # the namespace, a reserved field, and the message's hash
_BEGIN, _END = b"-----BEGIN SSH SIGNATURE-----", b"-----END SSH SIGNATURE-----"
_KEY_AT, _SIGNATURE_AT = slice(33, 65), slice(-64, None)  # in a blob, whose fields never vary


class PublicKey(NamedTuple):
    raw: bytes

    @property
    def wire(self) -> bytes:
        return _strings(_ALGORITHM, self.raw)

    @property
    def fingerprint(self) -> str:
        """As `ssh-keygen` shows it."""
        return "SHA256:" + b64encode(hashlib.sha256(self.wire).digest()).decode().rstrip("=")

    @property
    def allowed_signer(self) -> str:
        """Its line in the list that `ssh-keygen -Y verify` takes."""
        return f"reviewer {_ALGORITHM.decode()} {b64encode(self.wire).decode()}"


class SigningKey:
    """This user's key. It is made on first use, and never leaves Affray's own folder."""

    def __init__(self) -> None:
        path = home("keys") / "signing-key"
        with holding(path.with_name(".lock"), "the signing key"):
            if not path.exists():
                with writing(path) as scratch:
                    scratch.touch(0o600)
                    scratch.write_bytes(_new_key())
        try:
            key = serialization.load_ssh_private_key(path.read_bytes(), password=None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise AffrayError(
                f"{path} is damaged, or is not an Ed25519 key without a passphrase. Restore it, "
                "or delete it to get a new key, which will have a new fingerprint."
            )
        self._key = key
        self.public = PublicKey(key.public_key().public_bytes_raw())

    def sign(self, message: bytes) -> bytes:
        blob = _blob(self.public, self._key.sign(_signed_data(message)))
        lines = "\n".join(textwrap.wrap(b64encode(blob).decode(), 70)).encode()
        return b"\n".join([_BEGIN, lines, _END, b""])


def signer_of(message: bytes, armoured: bytes) -> PublicKey | None:
    """None unless `armoured` is a good signature of the message."""
    try:
        blob = b64decode(armoured.strip().removeprefix(_BEGIN).removesuffix(_END))
        key, signature = PublicKey(blob[_KEY_AT]), blob[_SIGNATURE_AT]
        Ed25519PublicKey.from_public_bytes(key.raw).verify(signature, _signed_data(message))
    except (ValueError, InvalidSignature):
        return None
    return key if blob == _blob(key, signature) else None


def _new_key() -> bytes:
    form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH
    return Ed25519PrivateKey.generate().private_bytes(*form, serialization.NoEncryption())


def _signed_data(message: bytes) -> bytes:
    return _MAGIC + _strings(*_PURPOSE, hashlib.sha512(message).digest())


def _blob(key: PublicKey, signature: bytes) -> bytes:
    version = (1).to_bytes(4)
    return _MAGIC + version + _strings(key.wire, *_PURPOSE, _strings(_ALGORITHM, signature))


def _strings(*fields: bytes) -> bytes:
    return b"".join(len(field).to_bytes(4) + field for field in fields)
