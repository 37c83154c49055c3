// A worker that is started from a file has only the policy in that file's HTTP headers, which a static host does not
// send. One that is started from a blob inherits the page's, and so cannot reach another origin either.
const script = new URL("pkg/worker/engine-worker.js", document.baseURI);

export const workerUrl = URL.createObjectURL(
  new Blob([`import ${JSON.stringify(script)};`], { type: "text/javascript" }),
);
