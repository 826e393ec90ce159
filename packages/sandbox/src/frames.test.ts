import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeFrame, frameDecoder } from "./frames.ts";

test("frames survive being split anywhere", () => {
  const frames = fc.array(fc.tuple(fc.nat(3), fc.uint8Array({ maxLength: 30 })));
  const marks = (channel, bytes) =>
    bytes.length ? [...bytes].map((byte) => [channel, byte]) : [[channel, "empty"]];
  const property = fc.property(frames, fc.integer({ min: 1, max: 20 }), (sent, step) => {
    const stream = Buffer.concat(sent.map(([channel, payload]) => encodeFrame(channel, payload)));
    const received = [];
    const decode = frameDecoder((channel, piece) => received.push(...marks(channel, piece)));
    for (let offset = 0; offset < stream.length; offset += step)
      decode(stream.subarray(offset, offset + step));
    expect(received).toEqual(sent.flatMap(([channel, payload]) => marks(channel, payload)));
  });
  fc.assert(property, { seed: 1 });
});
