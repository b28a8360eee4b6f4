import assert from "node:assert/strict";
import { test } from "node:test";
import { Kidoku, replyOf } from "kidoku";
import { startProcesses, until } from "./support/cluster.js";
import { range } from "./support/values.js";

const STOCK = 100_000;

test("nothing is lost or doubled when a proxy is killed, and then the whole home", async (t) => {
  const { proxies, processes } = await startProcesses("failover");
  const kidoku = new Kidoku(proxies, { timeoutSeconds: 90, onWarning() {} });
  await kidoku.putChat("room", { members: ["amy"] });
  await kidoku.putItem("cap", { stock: STOCK });
  await until("the home can be lost", async () => {
    const { carts } = await kidoku.getStatus();
    return carts.in_sync && carts.witness === "up";
  });

  const heard = new Set<unknown>();
  const stream = await kidoku.session().streamEvents({ chat: "room", types: "message" }).open();
  t.after(() => stream.close());
  const listening = (async () => {
    for await (const event of stream) if (event.type === "message") heard.add(event.id);
  })();

  const [sent, bought] = [[] as string[], [] as string[]];
  const served = { sends: [] as string[], sales: [] as string[] };
  let isOver = false;
  async function send(sender: number): Promise<void> {
    const session = kidoku.session();
    for (let count = 0; !isOver; count++) {
      const body = `${sender}.${count}`;
      const message = await session.sendMessage("room", { sender: "amy", body });
      sent.push(body);
      served.sends.push(replyOf(message).proxy);
    }
  }
  async function buy(buyer: number): Promise<void> {
    const [session, user] = [kidoku.session(), `buyer${buyer}`];
    while (!isOver) {
      const { id } = await session.createRequest(
        { user, item: "cap", timeout_seconds: 600 },
        { waitSeconds: 30 },
      );
      await session.putOrder(id, { user, requests: [id] });
      served.sales.push(replyOf(await session.confirmOrder(id)).proxy);
      bought.push(id);
    }
  }
  const traffic = Promise.all([...range(3).map(send), ...range(3).map(buy)]);
  const flowsThrough = (proxy: string) => {
    const hasServed = (by: string[]) => by.filter((each) => each === proxy).length >= 10;
    return Promise.race([
      traffic,
      until(`${proxy} serves`, () => hasServed(served.sends) && hasServed(served.sales)),
    ]);
  };
  t.after(() => {
    isOver = true;
  });

  await flowsThrough(proxies[0]);
  await processes.firstProxy.kill();
  await flowsThrough(proxies[1]);
  await processes.secondProxy.kill();
  await flowsThrough(proxies[2]);
  // A chat write that has not left its datacenter is lost with it, whatever a client does. Sales are not.
  await until("Tokyo has shipped its chat writes", async () => {
    await kidoku.getChat("room", { consistency: "global" });
    return (await kidoku.getStatus()).carts.in_sync;
  });
  await processes.tokyoNode.kill();
  await until("Osaka has taken over", async () => (await kidoku.getStatus()).cart_home === "osaka");
  served.sales.length = 0;
  await flowsThrough(proxies[2]);
  isOver = true;
  await traffic;

  const fresh = kidoku.session({ consistency: "fresh" });
  const messages = await fresh.messagesAfter("room", { limit: 1000 }).toArray();
  assert.deepEqual(messages.map(({ body }) => body).sort(), sent.sort());
  const requests = await fresh.listRequests({ item: "cap", limit: 1000 }).toArray();
  assert.deepEqual(
    requests.map(({ id, hold }) => `${id} ${hold}`).sort(),
    bought.map((id) => `${id} sold`).sort(),
  );
  assert.equal((await fresh.getItem("cap")).available, STOCK - bought.length);
  await Promise.race([
    listening,
    until("the stream has told of all", () => messages.every(({ id }) => heard.has(id))),
  ]);
});
