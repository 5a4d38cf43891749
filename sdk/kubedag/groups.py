"""Task groups."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from . import scope
from .edges import DependencyMixin
from .exceptions import AirflowException, DuplicateTaskIdFound
from .nodes import Node, validate_key

if TYPE_CHECKING:
    from .dags import DAG
    from .expansion import Expansion


class TaskGroup(DependencyMixin):
    """Tasks that share a prefix and defaults, and that edges can treat as one."""

    expansion: "Expansion | None" = None

    def __init__(
        self,
        group_id: str | None,
        prefix_group_id: bool = True,
        parent_group: "TaskGroup | None" = None,
        dag: "DAG | None" = None,
        default_args: Mapping[str, Any] | None = None,
        tooltip: str = "",
        ui_color: str = "CornflowerBlue",
        ui_fgcolor: str = "#000",
        add_suffix_on_collision: bool = False,
        group_display_name: str = "",
        doc_md: str | None = None,
    ) -> None:
        dag = dag or (parent_group.dag if parent_group else scope.current_dag())
        if group_id is not None:
            validate_key(group_id)
            parent_group = parent_group or scope.current_group(dag)
            dag = dag or (parent_group.dag if parent_group else None)
        if dag is None:
            raise AirflowException(f"the group {group_id!r} belongs to no DAG; pass dag= or use `with DAG(...)`")
        self.dag: DAG = dag
        self.parent_group, self.prefix_group_id = parent_group, prefix_group_id
        self.default_args: dict[str, Any] = {
            **(parent_group.default_args if parent_group else {}),
            **(default_args or {}),
        }
        self.tooltip, self.ui_color, self.ui_fgcolor, self.doc_md = tooltip, ui_color, ui_fgcolor, doc_md
        self.children: dict[str, Node | TaskGroup] = {}
        self.group_id: str | None = None
        self.label = group_display_name or group_id
        if group_id is not None and parent_group:
            if add_suffix_on_collision:
                group_id = parent_group.free_id(group_id, dag.task_group_dict)
            self.group_id = parent_group.child_id(group_id)
            if self.group_id in dag.task_group_dict or self.group_id in dag.task_dict:
                raise DuplicateTaskIdFound(f"the DAG already has a task or group {self.group_id!r}")
            dag.task_group_dict[self.group_id] = self
            parent_group._adopt(self.group_id, self)

    def __enter__(self) -> Self:
        scope.current.groups.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        scope.current.groups.pop()

    def __iter__(self) -> Iterator[Node]:
        for child in self.children.values():
            yield from child if isinstance(child, TaskGroup) else [child]

    iter_tasks = __iter__

    def __getitem__(self, label: str) -> "Node | TaskGroup":
        return self.children[self.child_id(label)]

    get_child_by_label = __getitem__

    def __repr__(self) -> str:
        return f"<TaskGroup: {self.group_id}>"

    @property
    def node_id(self) -> str | None:
        return self.group_id

    @property
    def is_root(self) -> bool:
        return self.group_id is None

    @property
    def task_group(self) -> "TaskGroup | None":
        return self.parent_group

    def child_id(self, label: str) -> str:
        return f"{self.group_id}.{label}" if self.prefix_group_id and self.group_id else label

    def free_id(self, label: str, taken: Container[str]) -> str:
        """The label, or if a child has it, the label with the next free suffix: `load__1`, `load__2`."""
        if self.child_id(label) not in taken:
            return label
        stem = re.sub(r"__\d+$", "", label)
        return f"{stem}__{self.dag.suffixes.get(self.child_id(stem), 0) + 1}"

    def _adopt(self, child_id: str, child: "Node | TaskGroup") -> None:
        self.children[child_id] = child
        stem, _, number = child_id.rpartition("__")
        if number.isdecimal():
            self.dag.suffixes[stem] = max(self.dag.suffixes.get(stem, 0), int(number))

    def add(self, task: Node) -> Node:
        """Move a task into the group. Its id stays."""
        task.dag = self.dag
        if task.task_group:
            task.task_group.children.pop(task.task_id, None)
        task.task_group = self
        self._adopt(task.task_id, task)
        return task

    def has_task(self, task: Node) -> bool:
        return any(each.task_id == task.task_id for each in self)

    @property
    def roots(self) -> Sequence[Node]:
        inside = {task.task_id for task in self}
        return [task for task in self if inside.isdisjoint(task.upstream_task_ids)]

    @property
    def leaves(self) -> Sequence[Node]:
        """The last tasks that do the group's work: what follows the group does not wait for its teardowns."""
        inside = {task.task_id: task for task in self}

        def near(task: Node, upstream: bool) -> list[Node]:
            return [inside[each] for each in sorted(task.get_direct_relative_ids(upstream)) if each in inside]

        def work_before(teardown: Node) -> Iterator[Node]:
            for task in near(teardown, upstream=True):
                if task.is_teardown:
                    yield from work_before(task)
                elif not task.is_setup and all(after.is_teardown for after in near(task, upstream=False)):
                    yield task

        lasts = [task for task in self if not near(task, upstream=False)]
        return [leaf for task in lasts for leaf in (work_before(task) if task.is_teardown else [task])]

    def get_roots(self) -> Iterator[Node]:
        return iter(self.roots)

    def get_leaves(self) -> Iterator[Node]:
        return iter(self.leaves)
