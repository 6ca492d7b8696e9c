// The reference of the JSON interface, drawn from its OpenAPI description.

import { $, element } from "../dom.js";

const { paths, components } = await (await fetch("openapi.json")).json();

const anchor = (name) => `shape-${name}`;
const joined = (parts, between) => parts.flatMap((part, place) => (place ? [between, ...part] : part));
const prose = (text = "") => text.split(/`+/).map((part, place) => (place % 2 ? element("code", {}, part) : part));

function typeOf(schema) {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return [element("a", { href: `#${anchor(name)}` }, name)];
  if (schema.anyOf) return joined(schema.anyOf.map(typeOf), " or ");
  if (schema.enum) return [schema.enum.map((value) => JSON.stringify(value)).join(", ")];
  if (schema.prefixItems) return ["[", ...joined(schema.prefixItems.map(typeOf), ", "), "]"];
  return schema.items ? ["list of ", ...typeOf(schema.items)] : [schema.format ?? schema.type ?? "any"];
}

function field(name, schema, required) {
  const standard = schema.default == null ? "" : `Default ${JSON.stringify(schema.default)}. `;
  return element("tr", {}, element("td", {}, element("code", {}, name)), element("td", {}, ...typeOf(schema)),
    element("td", { class: "quiet" }, required ? "Required. " : standard, ...prose(schema.description)));
}

const content = (name, body) =>
  Object.entries(body?.content ?? {}).map(([type, { schema }]) => field(name, type.startsWith("image") ? { type } : schema, body.required));

function call(path, method, { description, parameters = [], requestBody, responses }) {
  const [status, answer] = Object.entries(responses)[0];
  return element("details", {},
    element("summary", {}, element("code", {}, `${method.toUpperCase()} ${path}`), " ", element("span", { class: "quiet" }, ...prose(description))),
    element("table", {}, ...parameters.map(({ name, schema, required }) => field(name, schema, required)),
      ...content("(body)", requestBody), ...content(`(answer ${status})`, answer)));
}

function shape([name, { description, properties = {}, required = [] }]) {
  return element("div", { id: anchor(name) }, element("h3", {}, name), element("p", { class: "quiet" }, ...prose(description)),
    element("table", {}, ...Object.entries(properties).map(([key, schema]) => field(key, schema, required.includes(key)))));
}

const section = (title, parts) => element("section", { class: "stack" }, element("h2", {}, title), ...parts);
const calls = Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map((entry) => [path, ...entry]));

$("reference").append(
  ...[...Map.groupBy(calls, ([, , { tags }]) => tags[0])].map(([tag, group]) => section(tag, group.map((entry) => call(...entry)))),
  section("Shapes", Object.entries(components.schemas).map(shape)),
);
