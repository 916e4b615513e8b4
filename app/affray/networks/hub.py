"""Downloading a network's weights from the Hugging Face hub.

The hub's own `hf_hub_download` starts afresh after an interruption, so only its connection is
used. That follows HF_ENDPOINT, HF_HUB_OFFLINE and the proxy variables, and sends no token.
"""

from http import HTTPStatus
from pathlib import Path

from huggingface_hub import constants, get_session, hf_hub_url
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import httpx

from affray.core.errors import AffrayError
from affray.core.progress import Progress
from affray.networks.catalogue import Network, megabytes
from affray.networks.store import downloaded


def address(network: Network) -> str:
    return hf_hub_url(network.repository, network.file, revision=network.revision)


def download(network: Network, path: Path, progress: Progress) -> None:
    """Add what `path` still lacks. A broken connection is made again for as long as that helps."""
    while (had := downloaded(network)) < network.size:
        try:
            _continue(network, path, had, progress)
            cause = "the server sent only part of it"
        except OfflineModeIsEnabled:
            cause = "HF_HUB_OFFLINE is set"
        except httpx.HTTPStatusError as error:
            cause = f"the server said {error.response.status_code} {error.response.reason_phrase}"
        except httpx.HTTPError as error:
            cause = f"the connection failed ({error})"
        except (httpx.InvalidURL, ValueError, ImportError) as error:
            cause = f"HF_ENDPOINT or the proxy setting cannot be used ({error})"
        if downloaded(network) <= had:
            raise download_failed(network, cause)


def download_failed(network: Network, cause: str) -> AffrayError:
    kept = downloaded(network)
    again = f"Try again to go on from {megabytes(kept)}" if kept else "Try again"
    return AffrayError(
        f"Could not download {address(network)}: {cause}. {again}, or download that file on "
        "another machine and install it from a folder: `affray networks install --from DIR`."
    )


def _continue(network: Network, path: Path, start: int, progress: Progress) -> None:
    def report(done: int) -> None:
        step = f"Downloading {network.name}: {megabytes(done)} of {megabytes(network.size)}"
        progress(done / network.size, step)

    report(start)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with get_session().stream(
        "GET", address(network), headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
    ) as response:
        response.raise_for_status()
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            start = 0
        # A sign-in page in the file's place must not overwrite what has been downloaded.
        length = response.headers.get("Content-Length", str(network.size - start))
        is_page = response.headers.get("Content-Type", "").startswith("text/html")
        if is_page or int(length) != network.size - start:
            raise download_failed(network, "the server sent something else, such as a sign-in page")
        with path.open("ab" if start else "wb") as file:
            for block in response.iter_bytes():
                file.write(block[: network.size - file.tell()])
                report(file.tell())
                if file.tell() == network.size:
                    return
