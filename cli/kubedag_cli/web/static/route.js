// Everything that is on show is in the address, so any view can be shared: #/NAMESPACE/PAGE/DAG?run=...&task=...
import { useEffect, useState } from "./vendor/preact-htm.js";

export function currentRoute() {
  const [path, query] = location.hash.slice(2).split("?");
  const [namespace, page, dag] = path.split("/"); // Kubernetes names, which need no escaping
  return { ...Object.fromEntries(new URLSearchParams(query)), namespace, page: page || "dags", dag };
}

export function address({ namespace = currentRoute().namespace, page = "dags", dag, ...rest }) {
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
  return `#/${[namespace, page, dag].filter(Boolean).join("/")}${query && `?${query}`}`;
}

/** The present address with some parts changed. */
export const link = (changes) => address({ ...currentRoute(), ...changes });

export const taskLink = (run, task) => link({ run: run?.name, task, attempt: null });

/** Go there without a step in the browser's history. */
export const replace = (changes) => location.replace(link(changes));

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
