// Stand-ins for the actions that the workflow uses, since the real ones need github.com. Artifacts and caches are
// folders in $STORE. Each refuses what the real one refuses, and any input that it does not know.
const { execFileSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

const env = process.env;
const input = (name) => (env["INPUT_" + name.toUpperCase()] ?? "").trim();
const lines = (name) => input(name).split("\n").filter(Boolean);
const output = (name, value) => fs.appendFileSync(env.GITHUB_OUTPUT, `${name}=${value}\n`);
const copy = (from, to) => fs.cpSync(from, to, { recursive: true });
const list = (dir) => (fs.existsSync(dir) ? fs.readdirSync(dir) : []);
const artifacts = path.join(env.STORE, "artifacts", env.GITHUB_RUN_ID);

function accept(...names) {
  for (const variable of Object.keys(env).filter((name) => name.startsWith("INPUT_"))) {
    const name = variable.slice("INPUT_".length).toLowerCase();
    // act also shows a composite action's own inputs to its steps.
    const ofComposite = ["args", "working-directory", "token", "dagger", "conda", "cache"];
    if (!names.includes(name) && !ofComposite.includes(name)) throw new Error(`unknown input ${name}`);
  }
}

function filesIn(name) {
  if (!fs.existsSync(name)) return [];
  if (!fs.statSync(name).isDirectory()) return [name];
  return fs.readdirSync(name).flatMap((child) => filesIn(path.join(name, child)));
}

// As on GitHub, a cache is found only under the very paths that it was saved with.
function caches() {
  return path.join(env.STORE, "caches", createHash("sha256").update(input("path")).digest("hex").slice(0, 8));
}

exports["checkout"] = () => {
  accept("repository", "ref", "path", "token", "persist-credentials", "submodules", "fetch-depth");
  console.log(`runner: ${env.ImageOS}`); // act makes it of the job's last label
  const login = Buffer.from("x-access-token:" + input("token")).toString("base64");
  const options = ["-c", `http.extraHeader=Authorization: Basic ${login}`, "-c", "advice.detachedHead=false", "clone", "--quiet"];
  if (input("fetch-depth") !== "0") options.push("--depth=1");
  if (input("ref")) options.push("--branch", input("ref"));
  if (input("submodules") === "recursive") options.push("--recurse-submodules");
  const url = `${env.GITHUB_SERVER_URL}/${input("repository") || env.GITHUB_REPOSITORY}`;
  execFileSync("git", [...options, url, input("path")], { env: { ...env, GIT_LFS_SKIP_SMUDGE: "1", GIT_TERMINAL_PROMPT: "0" } });
};

exports["setup-go"] = () => {
  accept("go-version-file", "cache");
  fs.accessSync(input("go-version-file"));
  fs.appendFileSync(env.GITHUB_PATH, env.GO_FOLDER + "\n");
};

exports["upload-artifact"] = () => {
  accept("name", "path", "overwrite", "retention-days", "include-hidden-files", "if-no-files-found");
  if (input("name") === env.LOST_ARTIFACT) throw new Error("the runner was lost");
  const paths = lines("path");
  const isOneFolder = paths.length === 1 && fs.existsSync(paths[0]) && fs.statSync(paths[0]).isDirectory();
  const root = isOneFolder ? paths[0] : path.dirname(paths[0]);
  const names = paths
    .flatMap(filesIn)
    .map((file) => path.relative(root, file))
    .filter((name) => input("include-hidden-files") === "true" || !/(^|\/)\./.test(name));
  const refused = names.find((name) => /[":<>|*?\r\n]/.test(name));
  if (refused) throw new Error(`the path ${refused} is not valid`);
  for (const name of names) copy(path.join(root, name), path.join(artifacts, input("name"), name));
};

exports["download-artifact"] = () => {
  accept("name", "pattern", "path", "merge-multiple");
  const matching = list(artifacts).filter((name) => name.startsWith(input("pattern").replace(/\*$/, "")));
  for (const name of input("name") ? [input("name")] : matching) copy(path.join(artifacts, name), input("path"));
};

exports["cache/save"] = () => {
  accept("path", "key");
  const entry = path.join(caches(), input("key"));
  if (fs.existsSync(entry)) return console.log("the cache exists already");
  for (const name of lines("path").filter(fs.existsSync)) copy(name, path.join(entry, name));
};

exports["cache/restore"] = () => {
  accept("path", "key", "restore-keys");
  const saved = (key) => fs.statSync(path.join(caches(), key)).mtimeMs;
  const newestFirst = list(caches()).sort((a, b) => saved(b) - saved(a));
  const found = [input("key"), ...lines("restore-keys")].flatMap((start) => newestFirst.filter((key) => key.startsWith(start)))[0];
  output("cache-primary-key", input("key"));
  output("cache-hit", found === input("key"));
  if (found) copy(path.join(caches(), found), ".");
};
