// From tasks and the groups that are closed, to boxes and edges; and from placed ones to curves.

const HEIGHT = 50;
const widthOf = (label) => Math.min(Math.max(8 * label.length + 46, 132), 300);
const within = (name, group) => (group && name.startsWith(`${group}.`) ? name.slice(group.length + 1) : name);

/** The group a.b lies in the group a. */
const groupsOf = (task) =>
  (task.group ?? "")
    .split(".")
    .filter(Boolean)
    .map((_, n, parts) => parts.slice(0, n + 1).join("."));

export function shapeOf(tasks, isClosed) {
  const boxes = new Map();
  const boxOf = new Map();
  for (const task of tasks) {
    let outer, box;
    for (const group of groupsOf(task)) {
      const key = `group ${group}`;
      const label = within(group, outer?.group);
      const fresh = {
        key,
        group,
        label,
        parent: outer?.key,
        open: !isClosed(group),
        ids: [],
        width: widthOf(label),
        height: HEIGHT,
      };
      if (!boxes.has(key)) boxes.set(key, fresh);
      outer = boxes.get(key);
      outer.ids.push(task.id);
      if (!outer.open) {
        box = outer;
        break;
      }
    }
    if (!box) {
      const label = within(task.id, outer?.group);
      const width = Math.max(widthOf(label), Math.min(6.3 * task.kind.length + 46, 220));
      box = { key: `task ${task.id}`, task, label, parent: outer?.key, ids: [task.id], width, height: HEIGHT };
      boxes.set(box.key, box);
    }
    boxOf.set(task.id, box.key);
  }
  const edges = new Map();
  for (const task of tasks) {
    for (const before of task.after) {
      const [from, to] = [boxOf.get(before), boxOf.get(task.id)];
      const label = Object.hasOwn(task.labels, before) ? task.labels[before] : null;
      if (from && from !== to) edges.set(`${from}>${to}`, { from, to, label });
    }
  }
  return { boxes: [...boxes.values()], edges: [...edges.values()] };
}

/** A smooth path from the right side of one box to the left side of another. */
export function curve(edge, from, to) {
  const bends = edge.bends.length > 1 || edge.label ? edge.bends : [];
  const start = { x: from.left + from.width, y: from.top + from.height / 2 };
  const points = [start, ...bends, { x: to.left - 5, y: to.top + to.height / 2 }];
  const steps = points.slice(1).map(({ x, y }, n) => {
    const middle = (points[n].x + x) / 2;
    return `C${middle},${points[n].y} ${middle},${y} ${x},${y}`;
  });
  return `M${start.x},${start.y}${steps.join("")}m-4,-4l5,4l-5,4`;
}
