"""MQTT: what watchers may know, for any subscriber, and seats behind the broker's ACL."""
