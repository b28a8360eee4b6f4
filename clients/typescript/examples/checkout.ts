import { Kidoku } from "kidoku";

const kidoku = new Kidoku(["http://127.0.0.1:7700", "http://127.0.0.1:7701"]);
await kidoku.putItem("sneakers", { stock: 100 });
const request = await kidoku.createRequest({ user: "alice", item: "sneakers" }, { waitSeconds: 10 });
if (request.hold !== "held") throw new Error(`no sneakers: ${request.reason ?? request.status}`);
const { order } = await kidoku.putOrder(`order-${request.id}`, { user: "alice", requests: [request.id] });
// Charge Alice here, with `order` as the payment's idempotency key.
const { status } = await kidoku.confirmOrder(order);
console.log(status);
