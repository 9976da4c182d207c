-- Tool library: members, stock and loans
SET NAMES utf8mb4;

-- One row for each building that lends tools
CREATE TABLE `branch` (
  `id` smallint unsigned NOT NULL AUTO_INCREMENT,
  `name` varchar(80) NOT NULL,
  `street` varchar(120) NOT NULL,
  `postcode` char(5) NOT NULL,
  `opens_at` time NOT NULL DEFAULT '09:00:00',
  `closes_at` time NOT NULL DEFAULT '18:00:00',
  PRIMARY KEY (`id`),
  UNIQUE KEY `uq_branch_name` (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- People who may borrow
CREATE TABLE `member` (
  `id` int unsigned NOT NULL AUTO_INCREMENT,
  `home_branch_id` smallint unsigned NOT NULL,
  `email` varchar(254) NOT NULL,
  `full_name` varchar(160) NOT NULL,
  `phone` varchar(24) DEFAULT NULL,
  `plan` enum('basic','household','trade') NOT NULL DEFAULT 'basic',
  `joined_on` date NOT NULL,
  `suspended` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`),
  UNIQUE KEY `uq_member_email` (`email`),
  CONSTRAINT `fk_member_home_branch` FOREIGN KEY (`home_branch_id`) REFERENCES `branch` (`id`) ON DELETE RESTRICT
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- A tree: a category without a parent is a department
CREATE TABLE `category` (
  `id` smallint unsigned NOT NULL,
  `parent_id` smallint unsigned DEFAULT NULL,
  `title` varchar(60) NOT NULL,
  `loan_days` tinyint unsigned NOT NULL DEFAULT '7',
  `daily_fine` decimal(5,2) NOT NULL DEFAULT '0.50',
  PRIMARY KEY (`id`),
  CONSTRAINT `fk_category_parent` FOREIGN KEY (`parent_id`) REFERENCES `category` (`id`) ON DELETE SET NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- Each physical item, with its own label
CREATE TABLE `tool` (
  `id` int unsigned NOT NULL AUTO_INCREMENT,
  `category_id` smallint unsigned NOT NULL,
  `branch_id` smallint unsigned NOT NULL,
  `label` char(8) NOT NULL COMMENT 'Printed under the bar code',
  `title` varchar(140) NOT NULL,
  `weight_kg` decimal(6,2) DEFAULT NULL,
  `deposit` decimal(8,2) NOT NULL DEFAULT '0.00',
  `state` enum('shelved','lent','repair','retired') NOT NULL DEFAULT 'shelved',
  `notes` text,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uq_tool_label` (`label`),
  FULLTEXT KEY `ft_tool` (`title`,`notes`),
  CONSTRAINT `fk_tool_category` FOREIGN KEY (`category_id`) REFERENCES `category` (`id`) ON DELETE RESTRICT,
  CONSTRAINT `fk_tool_branch` FOREIGN KEY (`branch_id`) REFERENCES `branch` (`id`) ON DELETE RESTRICT,
  CONSTRAINT `ck_tool_deposit` CHECK (`deposit` BETWEEN 0 AND 500)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- A loan is open until returned_at is set
CREATE TABLE `loan` (
  `id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `tool_id` int unsigned NOT NULL,
  `member_id` int unsigned NOT NULL,
  `lent_at` datetime NOT NULL DEFAULT CURRENT_TIMESTAMP,
  `due_on` date NOT NULL,
  `returned_at` datetime DEFAULT NULL,
  `renewals` tinyint unsigned NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`),
  KEY `ix_loan_due` (`returned_at`,`due_on`),
  CONSTRAINT `fk_loan_tool` FOREIGN KEY (`tool_id`) REFERENCES `tool` (`id`) ON DELETE RESTRICT,
  CONSTRAINT `fk_loan_member` FOREIGN KEY (`member_id`) REFERENCES `member` (`id`) ON DELETE RESTRICT,
  CONSTRAINT `ck_loan_renewals` CHECK (`renewals` <= 3)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- The queue for a tool, oldest first
CREATE TABLE `reservation` (
  `tool_id` int unsigned NOT NULL,
  `member_id` int unsigned NOT NULL,
  `placed_at` datetime(3) NOT NULL,
  `expires_on` date DEFAULT NULL,
  PRIMARY KEY (`tool_id`,`member_id`),
  CONSTRAINT `fk_reservation_tool` FOREIGN KEY (`tool_id`) REFERENCES `tool` (`id`) ON DELETE CASCADE,
  CONSTRAINT `fk_reservation_member` FOREIGN KEY (`member_id`) REFERENCES `member` (`id`) ON DELETE CASCADE
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- Fines and deposits, in euros
CREATE TABLE `charge` (
  `id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `loan_id` bigint unsigned NOT NULL,
  `reason` enum('deposit','late','damage') NOT NULL,
  `amount` decimal(8,2) NOT NULL,
  `paid_at` datetime DEFAULT NULL,
  PRIMARY KEY (`id`),
  CONSTRAINT `fk_charge_loan` FOREIGN KEY (`loan_id`) REFERENCES `loan` (`id`) ON DELETE CASCADE,
  CONSTRAINT `ck_charge_amount` CHECK (`amount` > 0)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE VIEW `overdue` AS
SELECT l.id, m.email, t.title, DATEDIFF(CURRENT_DATE, l.due_on) * c.daily_fine AS fine
FROM `loan` l
JOIN `member` m ON m.id = l.member_id
JOIN `tool` t ON t.id = l.tool_id
JOIN `category` c ON c.id = t.category_id
WHERE l.returned_at IS NULL AND l.due_on < CURRENT_DATE;

INSERT INTO `category` (`id`, `parent_id`, `title`, `loan_days`, `daily_fine`) VALUES
  (1, NULL, 'Garden', 7, 0.50),
  (2, NULL, 'Woodwork', 7, 0.75),
  (3, 1, 'Mowers', 3, 2.00),
  (4, 2, 'Saws', 5, 1.25),
  (5, NULL, 'Ladders', 4, 1.00);

INSERT INTO `branch` (`id`, `name`, `street`, `postcode`, `opens_at`, `closes_at`) VALUES
  (1, 'Old Mill', '14 Weir Lane', '04109', '09:00:00', '18:00:00'),
  (2, 'Tram Depot', '2 Terminus Road', '04177', '12:00:00', '20:00:00'),
  (3, 'Allotments', '71 Orchard Way', '04229', '08:30:00', '13:00:00');

-- A tool leaves the shelf with its loan
DELIMITER ;;
CREATE TRIGGER `trg_loan_out` AFTER INSERT ON `loan` FOR EACH ROW
BEGIN
  UPDATE `tool` SET `state` = 'lent' WHERE `id` = NEW.`tool_id`;
END ;;
DELIMITER ;
