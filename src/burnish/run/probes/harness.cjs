// Run the probe on standard input, and print how it ended. The argument is the changed file that it was written for.
// The project's code is loaded with the compiler that the project has, if it needs one.
const { createRequire, _extensions: loaders } = require("node:module");
const [fs, path, url, util] = ["fs", "path", "url", "util"].map((name) => require(`node:${name}`));

const [RAISED, LINGERING] = [86, 2000];
const FRAME = /\n +at .*(?::\d+:\d+\)?|\(<anonymous>\)|\(index \d+\))|\n +\.\.\. \d+ lines matching cause.*/g;
const changed = path.resolve(process.argv[1]);
const isTyped = /\.[cm]?tsx?$/.test(changed);
const code = fs.readFileSync(0, "utf8");
const file = path.resolve(`burnish-probe-${process.pid}.${isTyped ? "mts" : "mjs"}`);
const installed = createRequire(changed);
const present = (...names) => names.find((name) => fs.existsSync(name));

function located(name) {
  try {
    return installed.resolve(name);
  } catch {
    return undefined;
  }
}

function optional(name) {
  return located(name) && installed(name);
}

function withNode() {
  return import(url.pathToFileURL(file));
}

async function withVite(vitest) {
  const folder = path.dirname(createRequire(vitest).resolve("vite/package.json"));
  const vite = await import(url.pathToFileURL(path.join(folder, "dist/node/index.js")));
  const server = await vite.createServer({
    configFile: present(...["ts", "mts", "js", "mjs"].map((ending) => `vitest.config.${ending}`)),
    mode: "test",
    logLevel: "silent",
    appType: "custom",
    server: { middlewareMode: true, hmr: false, ws: false, watch: null },
    optimizeDeps: { noDiscovery: true },
  });
  await server.ssrLoadModule(file);
  await server.close();
}

function asCommonJs(compile) {
  const plain = loaders[".js"];
  for (const ending of [".js", ".jsx", ".ts", ".tsx", ".mts", ".cts"]) {
    loaders[ending] = (module, name) =>
      name.includes("node_modules") ? plain(module, name) : module._compile(compile(fs.readFileSync(name, "utf8"), name), name);
  }
  const AsyncFunction = (async () => {}).constructor;
  return new AsyncFunction("exports", compile(code, file.replace(/\.m(?=.s$)/, ".")))({});
}

function withTypeScript(ts) {
  const compilerOptions = { module: "commonjs", target: "es2022", jsx: "react-jsx", esModuleInterop: true };
  return asCommonJs((text, fileName) => ts.transpileModule(text, { fileName, compilerOptions }).outputText);
}

function withBabel(babel) {
  const options = { envName: "test", parserOpts: { allowAwaitOutsideFunction: true } };
  return asCommonJs((text, filename) => babel.transformSync(text, { ...options, filename })?.code ?? text);
}

async function load() {
  const vitest = located("vitest/package.json");
  const isModule = !present(changed) || /^(import|export)\b/m.test(fs.readFileSync(changed, "utf8"));
  if (vitest && (isTyped || isModule)) return withVite(vitest);
  if (isTyped && located("tsx")) return import(url.pathToFileURL(located("tsx"))).then(withNode);
  const babel = (isTyped || isModule) && optional("@babel/core");
  if (babel?.loadPartialConfigSync?.({ filename: changed, envName: "test" })?.hasFilesystemConfig()) return withBabel(babel);
  if (isTyped && optional("typescript")?.transpileModule) return withTypeScript(optional("typescript"));
  return withNode();
}

function raised(error) {
  console.log("raises", error?.constructor?.name ?? String(error));
  process.exit(RAISED);
}

fs.writeFileSync(file, code);
process.on("exit", (status) => {
  fs.rmSync(file, { force: true });
  if (status && status !== RAISED) console.log("exits with", status);
});
process.on("uncaughtException", raised);
util.inspect.defaultOptions.depth = 8;
globalThis.require = createRequire(file);
delete globalThis.module;
delete globalThis.exports;
// The places in a printed error move with any edit.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (text, ...rest) => write(typeof text === "string" ? text.replace(FRAME, "") : text, ...rest);
// A timer or a socket of the project's may keep Node going for ever.
load().then(() => setTimeout(process.exit, LINGERING).unref(), raised);
