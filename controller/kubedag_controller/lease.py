"""Leader election. Replicas never compare clocks: a Lease has run out when it stays unchanged for its duration."""

import asyncio
import contextlib
import logging
import time

from kubedag_core import api
from kubedag_core.api import ApiError
from kubedag_core.clock import utcnow
from kubedag_core.model import Object

from .client import Client

DURATION = 15
_RENEW_EVERY = 4
log = logging.getLogger(__name__)


class Lease:
    def __init__(self, client: Client, name: str, identity: str) -> None:
        self._client, self._name, self._identity = client, name, identity
        self._seen: Object = {}
        self._seen_at = 0.0
        self._valid_until = 0.0
        self.held = asyncio.Event()

    @property
    def valid(self) -> bool:
        """False as soon as another replica could take over, also after this process was frozen."""
        return time.monotonic() < self._valid_until

    async def keep(self) -> None:
        """Take the Lease and renew it. Returns when another replica has taken it from us."""
        while True:
            began = time.monotonic()
            try:
                async with asyncio.timeout(_RENEW_EVERY):
                    ours = await self._take()
            except (ApiError, TimeoutError) as error:
                log.warning("cannot read or write the Lease: %s", error)
                ours = False
            else:
                if self.held.is_set() and not ours:
                    return
            if ours:
                self._valid_until = began + DURATION - 2
                self.held.set()
            await asyncio.sleep(_RENEW_EVERY if ours else 1)

    async def _take(self) -> bool:
        current = await self._client.get("leases", self._name)
        spec = {
            "holderIdentity": self._identity,
            "leaseDurationSeconds": DURATION,
            "renewTime": f"{utcnow():%Y-%m-%dT%H:%M:%S.%fZ}",
        }
        if current is None:
            lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": self._name}}
            self._seen = await self._client.create("leases", lease | {"spec": spec})
            return True
        if current != self._seen:
            self._seen, self._seen_at = current, time.monotonic()
        if current["spec"].get("holderIdentity") != self._identity:
            taken = current["spec"].get("holderIdentity") and time.monotonic() - self._seen_at < DURATION
            if taken or self.held.is_set():
                return False
        self._seen = await self._client.patch("leases", self._name, api.guard(current) | {"spec": spec})
        return True

    async def release(self) -> None:
        """Let the next leader start at once."""
        self._valid_until = 0
        with contextlib.suppress(ApiError, TimeoutError):
            async with asyncio.timeout(3):
                current = await self._client.get("leases", self._name)
                if current and current["spec"].get("holderIdentity") == self._identity:
                    changes = api.guard(current) | {"spec": {"holderIdentity": None}}
                    await self._client.patch("leases", self._name, changes)
