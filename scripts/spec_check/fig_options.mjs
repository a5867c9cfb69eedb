// Prints the options of Fig's completion specs as JSON, by command. Arguments: their directory, then command names.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [directory, ...names] = process.argv.slice(2);
const list = (value) => [value ?? []].flat().filter(Boolean);
const commands = {};

// A spec is one file, or a folder with a file for each version.
async function load(name) {
  const path = join(directory, name);
  const versions = existsSync(path) ? readdirSync(path).filter((file) => /^\d.*\.js$/.test(file)) : [];
  const file = versions.length ? join(path, versions.sort().at(-1)) : `${path}.js`;
  return existsSync(file) ? (await import(pathToFileURL(file))).default : undefined;
}

async function collect(words, spec, inherited) {
  // The clouds' services are files of their own. Any other file is another program's, which this one starts.
  const isService = typeof spec.loadSpec === "string" && spec.loadSpec.startsWith(`${words.split(" ")[0]}/`);
  if (isService || (typeof spec.loadSpec === "string" && names.includes(words))) {
    spec = (await load(spec.loadSpec)) ?? spec;
  }
  const options = [...list(spec.options), ...inherited];
  commands[words] = options.map((option) => ({
    names: list(option.name),
    description: (option.description ?? "").split(/\.\s|\n/)[0],
    values: list(option.args).length,
    optional: list(option.args).some((value) => value.isOptional),
    joined: Boolean(option.requiresSeparator || option.requiresEquals),
  }));
  const persistent = options.filter((option) => option.isPersistent);
  for (const subcommand of list(spec.subcommands)) {
    for (const name of list(subcommand.name)) await collect(`${words} ${name}`, subcommand, persistent);
  }
}

for (const program of names.filter((name) => !name.includes(" "))) {
  const spec = await load(program);
  // A function picks a spec by running the installed program.
  if (typeof spec === "object") await collect(program, spec, []);
}
console.log(JSON.stringify(commands));
