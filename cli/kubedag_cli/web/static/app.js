// The frame of the page: signing in, navigation, the theme and the keys.
import { html, render, useEffect, useLayoutEffect, useState } from "./vendor/preact-htm.js";
import { session, signIn } from "./api.js";
import { Assets } from "./assets.js";
import { DagList } from "./dag-list.js";
import { DagPage } from "./dag-page.js";
import { Field } from "./dialog.js";
import { Problem } from "./parts.js";
import { address, currentRoute, link, replace, useRoute } from "./route.js";
import { Connections, Variables } from "./settings.js";

const PAGES = new Map([
  ["dags", ["DAGs", DagList]],
  ["assets", ["Assets", Assets]],
  ["variables", ["Variables", Variables]],
  ["connections", ["Connections", Connections]],
]);

const CLOCK_MS = 5000; // times such as "3 minutes ago" move on even when there is no news

const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function flipTheme() {
  const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  localStorage.theme = root.dataset.theme = now === "dark" ? "light" : "dark";
}

addEventListener("keydown", (event) => {
  if (
    event.target.closest("input, textarea, select") ||
    document.querySelector("dialog") ||
    event.ctrlKey ||
    event.metaKey
  )
    return;
  if (event.key === "/") {
    event.preventDefault();
    document.querySelector("input[type=search]")?.focus();
  } else if (event.key === "Escape" && currentRoute().task) {
    location.hash = link({ task: null, attempt: null, tab: null });
  }
});

const submitted = (use) => (event) => {
  event.preventDefault();
  use(event.target.elements[0].value.trim());
};

const SignIn = ({ refusal }) => html`
  <form class="card sign-in" onSubmit=${submitted(signIn)}>
    <h1><img src="static/icon.svg" alt="" /> kubedag</h1>
    ${
      refusal.shared
        ? html`<p>Sign in with your own Kubernetes token. You can do here what it lets you do with kubectl.</p>
          <${Field} label="Token" type="password" required pattern="\\s*[!-~]+\\s*" autofocus />
          <${Problem} text=${refusal.tried && refusal.error} />
          <button class="primary">Sign in</button>`
        : html`<${Problem} text=${refusal.error} />
          <p>Each start of <code>kubedag ui</code> prints a new link, which acts with your kubeconfig.</p>`
    }
  </form>`;

const Header = ({ route, site }) => html`
  <header class="top">
    <a class="brand" href=${address({})}><img src="static/icon.svg" alt="" />kubedag</a>
    <nav aria-label="Pages">
      ${[...PAGES].map(
        ([page, [name]]) => html`<a href=${address({ page })} aria-current=${page === route.page}>${name}</a>`,
      )}
    </nav>
    <form key=${route.namespace}
      onSubmit=${submitted((namespace) => (location.hash = address({ namespace, page: route.page })))}>
      <label>Namespace <input list="namespaces" placeholder=${route.namespace} required pattern="[a-z0-9\\-]+"
        onChange=${(event) => event.target.form.requestSubmit()} /></label>
      <datalist id="namespaces">${site.namespaces.map((each) => html`<option value=${each} />`)}</datalist>
    </form>
    <button class="quiet" onClick=${flipTheme} aria-label="Switch between light and dark"
      title="Light or dark">◐</button>
    ${site.shared && html`<button class="quiet" onClick=${() => signIn("")}>Sign out</button>`}
  </header>`;

function App() {
  const route = useRoute();
  const [{ site, refusal, error }, setState] = useState({});
  useLayoutEffect(() => {
    setInterval(() => document.hidden || setState((old) => ({ ...old })), CLOCK_MS);
    addEventListener("signed-out", (event) => setState({ refusal: event.detail }));
    session().then(
      (site) => setState({ site }),
      (error) => setState((old) => ({ ...old, error: error.message })),
    );
  }, []);
  useLayoutEffect(() => {
    if (site && !route.namespace) replace({ namespace: site.namespaces[0] });
  });
  const [name, Page] = PAGES.get(route.page) ?? PAGES.get("dags");
  useEffect(() => {
    document.title = `${route.dag ?? name} · kubedag`;
  });
  if (refusal) return html`<${SignIn} refusal=${refusal} />`;
  if (!site || !route.namespace) return html`<main class="page"><${Problem} text=${error} /></main>`;
  return html`
    <${Header} route=${route} site=${site} />
    <${route.dag ? DagPage : Page} key="${route.namespace}/${route.dag}" route=${route} />`;
}

render(html`<${App} />`, document.body);
