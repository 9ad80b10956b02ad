// The JSON API, and the token that goes with every request.

const KEY = `corrigo ${location.pathname}`;

/** Who is using the app: name, role, project and kind. */
export const me = {};
export const isOwner = () => me.role === "owner";
export const mayEdit = () => me.role !== "viewer";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Takes the token out of a link. A tab keeps its own, and a new tab starts with the last one used. */
export function signIn() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    localStorage.setItem(KEY, given);
    history.replaceState(null, "", "#/");
  }
  sessionStorage.setItem(KEY, given ?? sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "");
}

export function signOut() {
  localStorage.removeItem(KEY);
  sessionStorage.removeItem(KEY);
  location.reload();
}

async function request(method, path, query, body) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(sessionStorage.getItem(KEY))}` };
  if (body && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const address = `api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const response = await fetch(address, { method, headers, body, keepalive: method === "DELETE" }).catch(() => {
    throw new Refusal("The server cannot be reached. Try again in a moment.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? `The server could not do that (error ${response.status}).`, response.status);
}

const json = (response) => (response.status === 204 ? null : response.json());

export const get = (path, query) => request("GET", path, query).then(json);
export const post = (path, body = {}) => request("POST", path, null, body).then(json);
export const put = (path, body, query) => request("PUT", path, query, body).then(json);
export const remove = (path, query) => request("DELETE", path, query).then(json);

export async function download(path, query, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await request("GET", path, query)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
