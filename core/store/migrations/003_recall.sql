-- The latest change to each item, for the search index to follow. New messages are followed by their own `seq`.
CREATE TABLE recall_changes (seq INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT NOT NULL UNIQUE);

-- Inserting here moves an item to the end of the list, whatever conflict clause the outer statement has.
CREATE VIEW recall_changed AS SELECT item FROM recall_changes;
CREATE TRIGGER recall_note_change INSTEAD OF INSERT ON recall_changed BEGIN
    DELETE FROM recall_changes WHERE item = new.item;
    INSERT INTO recall_changes (item) VALUES (new.item);
END;

CREATE TRIGGER recall_message_changed AFTER UPDATE ON messages BEGIN
    INSERT INTO recall_changed VALUES (old.id), (new.id);
END;
CREATE TRIGGER recall_message_deleted AFTER DELETE ON messages BEGIN
    INSERT INTO recall_changed SELECT old.id UNION ALL SELECT id FROM fragments WHERE message = old.id;
END;
CREATE TRIGGER recall_fragment_added AFTER INSERT ON fragments BEGIN
    INSERT INTO recall_changed VALUES (new.id);
END;
CREATE TRIGGER recall_fragment_changed
AFTER UPDATE OF content, associations, scope, state, shared, layer, message, time, speaker, project ON fragments BEGIN
    INSERT INTO recall_changed VALUES (new.id);
END;
CREATE TRIGGER recall_fragment_deleted AFTER DELETE ON fragments BEGIN
    INSERT INTO recall_changed VALUES (old.id);
END;
