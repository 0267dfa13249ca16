// A detector in JavaScript: one recording per line on stdin, one findings line for each on stdout.
//
//   faultyard run -d "cmd:node examples/node-detector/detect.js"
//
// It blames the environment when a model call ends in a 429. A 429 that a retry got past is healthy.
const readline = require("node:readline");

function detect(recording) {
  const refused = recording.spans.find(
    ({ status, attributes }) =>
      status === "error" && attributes["gen_ai.operation.name"] === "chat" && attributes["error.type"] === "429",
  );
  if (!refused) return [];
  return [{ label: "environment", span_id: refused.span_id, reason: "A model call ended in a 429." }];
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const recording = JSON.parse(line);
  console.log(JSON.stringify({ id: recording.id, findings: detect(recording) }));
});
