import { Kidoku } from "kidoku";

const kidoku = new Kidoku(["http://127.0.0.1:7700", "http://127.0.0.1:7701"]);
await kidoku.putChat("lunch", { members: ["alice", "bob"] });
const events = await kidoku.streamEvents({ user: "bob", types: "message" }).open();
await kidoku.sendMessage("lunch", { sender: "alice", body: { text: "Ramen?" } });
for await (const { chat } of events) {
  for await (const message of kidoku.messagesBefore(chat)) console.log(message.sender, message.body);
  await kidoku.markRead(chat, { user: "bob" });
  break;
}
