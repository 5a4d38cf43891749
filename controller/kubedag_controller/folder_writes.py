"""Carries out a folder's plan, a batch at a time, so that a newer report need not wait for an older one."""

import asyncio
from collections.abc import Awaitable, Callable

import msgspec

from kubedag_core import names
from kubedag_core.api import ApiError
from kubedag_core.clock import parse_duration, utcnow
from kubedag_core.dag import DagSpec

from .folder_known import Checked, Folder
from .folder_plan import Plan
from .space import Space

_BATCH = 48
_WRITERS = 4  # of the client's 16 connections; runs need the rest
# Each is replaced by itself, so `suspend` is never written. The API server drops the fields that are set to null.
_FIELDS = [each.encode_name for each in msgspec.structs.fields(DagSpec) if each.name != "suspend"]


class Writer:
    def __init__(self, space: Space, folder: Folder, checked: Checked) -> None:
        self._space, self._folder, self._checked = space, folder, checked
        # Nothing is written over a DAG that has changed since the plan was made.
        self._planned = {name: (dag.uid, dag.generation, dag.folder) for name, dag in space.dags.items()}
        self._turns = asyncio.Semaphore(_WRITERS)

    async def carry_out(self, plan: Plan) -> bool:
        """Returns whether there was anything to write."""
        space = self._space
        if plan.uses_bundle:
            await self._store_bundle()
        idle = [name for name in plan.delete if name in space.dags and self._is_idle(name)]
        jobs = [
            (job, name)
            for job, some in ((self._write, plan.write), (self._retire, plan.retire), (self._delete, idle))
            for name in some
        ]
        results = await asyncio.gather(*(self._try(*each) for each in jobs[:_BATCH]), return_exceptions=True)
        if error := next(filter(None, results), None):
            raise error
        return bool(jobs)

    def _is_idle(self, name: str) -> bool:
        return all(run.over for run in self._space.runs_of(self._space.dags[name]))

    async def _store_bundle(self) -> None:
        client, parts = self._space.client, self._checked.bundle
        labels = parts[0]["metadata"]["labels"]
        stored = {each["metadata"]["name"] async for each in client.list("configmaps", labels, brief=True)}
        for part in parts:
            if part["metadata"]["name"] not in stored:
                await client.ensure("configmaps", part)

    async def _try(self, job: Callable[[str], Awaitable[None]], name: str) -> None:
        async with self._turns:
            dag = self._space.dags.get(name)
            if (dag and (dag.uid, dag.generation, dag.folder)) != self._planned.get(name):
                return
            try:
                await job(name)
            except ApiError as error:
                if error.passing or error.code == 401:
                    raise
                if error.code in (404, 409):
                    await self._space.refresh("dags", name)
                else:
                    again = utcnow() + parse_duration(self._space.settings.resync)
                    self._checked.refused[name] = f"the API server refused it: {error}", again

    async def _write(self, name: str) -> None:
        space, wanted = self._space, self._checked.dags[name]
        notes = wanted.notes(wanted.fields["source"]["bundle"])
        if dag := space.dags.get(name):
            values = {f"/spec/{field}": wanted.fields.get(field) for field in _FIELDS}
            if dag.notes:  # or else it may have no annotations to add to
                values |= {f"/metadata/annotations/{key.replace('/', '~1')}": text for key, text in notes.items()}
            stored = await space.client.replace("dags", name, dag.version, values)
        else:
            metadata = {"name": name, "labels": {names.FOLDER_LABEL: self._folder.label}, "annotations": notes}
            resource = {"apiVersion": names.API_VERSION, "kind": "DAG", "metadata": metadata, "spec": wanted.fields}
            stored = await space.client.create("dags", resource)
        space.observe("dags", stored)
        metadata = stored["metadata"]
        self._checked.written[name] = metadata["uid"], metadata["generation"]
        if not notes.items() <= metadata.get("annotations", {}).items():
            changes = {"metadata": {"uid": metadata["uid"], "annotations": notes}}
            space.observe("dags", await space.client.patch("dags", name, changes))

    async def _retire(self, name: str) -> None:
        space, values = self._space, dict.fromkeys(("/spec/schedule", "/spec/timetable", "/spec/assets"))
        space.observe("dags", await space.client.replace("dags", name, space.dags[name].version, values))
        space.events.post("DAGFolder", self._folder.metadata, "Retired", f"no file makes the DAG {name} any more")

    async def _delete(self, name: str) -> None:
        space, dag = self._space, self._space.dags[name]
        await space.client.delete("dags", name, dag.uid, dag.version)
        space.forget("dags", name, dag.uid)
        space.events.post("DAGFolder", self._folder.metadata, "Pruned", f"deleted the DAG {name}, whose file is gone")
