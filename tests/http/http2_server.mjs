// An HTTP/2 server for test_http2.py. It prints its port, and then the path of each request that it
// processes. The first segment of the path selects a behaviour.
import { readFileSync } from "node:fs";
import { constants, createSecureServer } from "node:http2";

const [certificate, key] = process.argv.slice(2);
const server = createSecureServer({ cert: readFileSync(certificate), key: readFileSync(key) });
const ignore = () => {};
let sessionCount = 0;

server.on("session", (session) => {
  const isFirstSession = ++sessionCount === 1;
  let streamCount = 0;
  session.on("error", ignore);
  session.on("stream", (stream, { ":path": path }) => {
    stream.on("error", ignore);
    const behaviour = path.split("/")[1];
    ++streamCount;
    if (behaviour === "refuse" && streamCount === 3) {
      session.goaway(constants.NGHTTP2_NO_ERROR, stream.id - 2);
      return;
    }
    if (behaviour === "refuse" && streamCount > 3) return;
    console.log(path);
    if (behaviour === "silent" && isFirstSession && streamCount > 1) return;
    if (behaviour === "drop" && streamCount === 2) {
      session.goaway(constants.NGHTTP2_NO_ERROR, stream.id);
      stream.close(constants.NGHTTP2_INTERNAL_ERROR);
      return;
    }
    if (behaviour === "goaway" && streamCount === 20) setImmediate(() => session.close());
    stream.resume().on("end", () => {
      if (stream.destroyed) return;
      stream.respond({}, { waitForTrailers: behaviour === "trailers" });
      stream.on("wantTrailers", () => stream.sendTrailers({ sum: "7" }));
      stream.end("ok");
    });
  });
});
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
