"""The port: websockets, HTTP and MQTT only carry messages between clients and their rooms."""
