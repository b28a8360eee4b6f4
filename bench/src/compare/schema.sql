-- Unread is a chat's total less what the member has accounted for, by sending or by reading.
create table chats (id int primary key, total bigint not null default 0);
create table members (chat int, member int, accounted bigint not null default 0, primary key (chat, member));
create table messages (chat int, id bigint, sender int not null, body text, primary key (chat, id));

create table stock (item int primary key, available bigint not null);
create table requests (id bigserial primary key, buyer int not null, item int not null, status text not null);
create table carts (buyer int, item int, quantity int not null, primary key (buyer, item));
