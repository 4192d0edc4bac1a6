-- The tables of a made-up restaurant-review app, for docs/use/guide.md. The data is generated,
-- and its text is awkward on purpose: quotes, backslashes, tabs, line breaks and the word NULL.
SET NAMES utf8mb4;
SET time_zone = '+00:00';

CREATE TABLE users (
  id bigint PRIMARY KEY,
  username varchar(32) NOT NULL,
  nick_name varchar(64) NOT NULL,
  bio text,
  level int,
  phone varchar(20),
  is_private bool NOT NULL DEFAULT FALSE,
  joined_at timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)
) CHARSET utf8mb4;

CREATE TABLE follows (
  user_id bigint,
  follow_user_id bigint,
  PRIMARY KEY (user_id, follow_user_id),
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE,
  FOREIGN KEY (follow_user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE clubs (id bigint PRIMARY KEY, name varchar(100) NOT NULL) CHARSET utf8mb4;

CREATE TABLE members (
  club_id bigint,
  user_id bigint,
  role enum('ADMIN', 'MEMBER') NOT NULL,
  PRIMARY KEY (club_id, user_id),
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE reviews (
  id bigint PRIMARY KEY,
  user_id bigint NOT NULL,
  shop_id bigint NOT NULL,
  stars decimal(2, 1),
  title varchar(255),
  body text NOT NULL,
  photos json,
  written_at timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
  audience enum('EVERYONE', 'FOLLOWERS', 'NOBODY') NOT NULL DEFAULT 'EVERYONE',
  club_id bigint,
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
) CHARSET utf8mb4;

CREATE TABLE likes (
  user_id bigint,
  review_id bigint,
  PRIMARY KEY (user_id, review_id),
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE,
  FOREIGN KEY (review_id) REFERENCES reviews (id) ON DELETE CASCADE
);

CREATE TABLE comments (
  id bigint PRIMARY KEY,
  review_id bigint NOT NULL,
  user_id bigint NOT NULL,
  parent_id bigint,
  body text NOT NULL,
  written_at timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE,
  FOREIGN KEY (review_id) REFERENCES reviews (id) ON DELETE CASCADE
) CHARSET utf8mb4;

-- The last two tables are new for Fanline. The app adds a row to changes in each transaction that writes a table above.
-- It names the row that was written, whose key has one part or two. sync.go reads it.
CREATE TABLE changes (
  id bigint AUTO_INCREMENT PRIMARY KEY,
  kind enum('user', 'follow', 'club', 'member', 'review', 'like', 'comment') NOT NULL,
  key1 bigint NOT NULL,
  key2 bigint,
  is_sent bool NOT NULL DEFAULT FALSE,
  KEY (is_sent, id)
);

-- events.go keeps its cursor here.
CREATE TABLE event_cursor (id int PRIMARY KEY, position text);
INSERT INTO event_cursor VALUES (1, NULL);

INSERT INTO users VALUES
  (1, 'noodle_fan', '面条 Fan 🍜', 'Likes "spicy".\nLives in C:\\noodles', 3, '555-0100', FALSE, '2021-05-01 09:00:00'),
  (2, 'tea_taster', 'Thé & Co', NULL, NULL, NULL, TRUE, '2022-06-01 09:00:00'),
  (3, 'null_user', 'NULL', 'NULL', 0, NULL, FALSE, '2023-07-01 09:00:00');

INSERT INTO follows VALUES (1, 2), (1, 3), (2, 1);
INSERT INTO clubs VALUES (1, 'Night market club');
INSERT INTO members VALUES (1, 3, 'ADMIN'), (1, 2, 'MEMBER');

INSERT INTO reviews VALUES
  (9007199254740993, 2, 4, 4.5, '"Best in town', 'First line\r\nsecond\tline, with a comma', '["https://img.example/w_9,h_9/a.jpg"]', '2024-03-01 12:00:00.001', 'FOLLOWERS', NULL),
  (9007199254740994, 3, 4, NULL, NULL, 'NULL', NULL, '2024-03-01 12:00:00.001', 'EVERYONE', NULL),
  (9007199254740995, 3, 9007199254740997, 1.0, 'they said"', ' \\N is not \\n \\\n好吃 😀 \\', '[]', '2024-03-02 08:30:00', 'EVERYONE', NULL),
  (11, 3, 4, 5.0, NULL, 'For the club only.', NULL, '2024-02-01 20:00:00', 'NOBODY', 1),
  (12, 3, 4, 2.0, NULL, 'Soon regretted.', NULL, '2024-02-02 20:00:00', 'EVERYONE', NULL),
  (13, 1, 5, 3.0, NULL, 'Lovely dumplngs.', NULL, '2024-02-03 20:00:00', 'EVERYONE', NULL);

INSERT INTO likes VALUES (1, 9007199254740994), (2, 12), (3, 13);

INSERT INTO comments VALUES
  (1, 13, 3, NULL, 'Which filling?', '2024-02-04 08:00:00'),
  (2, 13, 1, 1, 'Chives.', '2024-02-04 09:00:00'),
  (3, 12, 1, NULL, 'Harsh.', '2024-02-05 09:00:00');
