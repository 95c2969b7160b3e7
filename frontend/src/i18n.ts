/** Interface text. Django's JavaScript catalogue is loaded for languages other than English. */

interface Catalogue {
  gettext(text: string): string;
  ngettext(one: string, many: string, count: number): string;
}
type Values = Record<string, string | number>;

const catalogue = () => (globalThis as { django?: Catalogue }).django;

function fill(text: string, values: Values): string {
  return text.replace(/%\((\w+)\)s/g, (_, name: string) => String(values[name]));
}

export function gettext(text: string, values: Values = {}): string {
  return fill(catalogue()?.gettext(text) ?? text, values);
}

export function ngettext(one: string, many: string, count: number, values: Values = {}): string {
  const text = catalogue()?.ngettext(one, many, count) ?? (count === 1 ? one : many);
  return fill(text, { count: count.toLocaleString(), ...values });
}
