# A server, a broker, and a table of bots with a seat left for you. See docs/reference/server.md.
name: hatgame

x-confined: &confined
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  broker:
    <<: *confined
    image: eclipse-mosquitto:2
    user: mosquitto
    command: [sh, /deploy/mosquitto/start.sh]
    volumes: ["./deploy:/deploy:ro"]
    environment:
      MQTT_BIND: 0.0.0.0
      MQTT_PORT: "1883"
      MQTT_SERVER_PASSWORD: ${MQTT_SERVER_PASSWORD:?put it in .env, as docs/reference/server.md shows}
      MQTT_USERS: bots:${MQTT_BOTS_PASSWORD:?put it in .env, as docs/reference/server.md shows} ${MQTT_USERS:-}
    ports: ["${MQTT_PUBLISH:-127.0.0.1}:1883:1883"]
    healthcheck:
      test:
        - CMD-SHELL
        - >-
          mosquitto_pub -h 127.0.0.1 -p "$$MQTT_PORT" -u hatgame-server -P "$$MQTT_SERVER_PASSWORD"
          -t hatgame/check/health -n -q 1
      interval: 10s

  server:
    <<: *confined
    build: .
    command: [hatgame, serve]
    volumes: ["log:/data"]
    environment:
      HATGAME_HOST: 0.0.0.0
      HATGAME_PORT: "8765"
      HATGAME_DB: /data/hatgame.db
      HATGAME_KEY: ${HATGAME_KEY:?put it in .env, as docs/reference/server.md shows}
      HATGAME_PUBLIC_URL: ${HATGAME_PUBLIC_URL:-http://127.0.0.1:8765}
      HATGAME_MQTT: mqtt://hatgame-server@broker:1883
      HATGAME_MQTT_PASSWORD: ${MQTT_SERVER_PASSWORD}
      HATGAME_MQTT_SEATS: "true"
    ports: ["${HATGAME_PUBLISH:-127.0.0.1}:8765:8765"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import http.client, os
          server = http.client.HTTPConnection("127.0.0.1", int(os.environ["HATGAME_PORT"]), 5)
          server.request("GET", "/health")
          assert server.getresponse().status == 200
      interval: 10s

  bots:
    <<: *confined
    build: .
    command: [sh, /deploy/bots.sh]
    volumes: ["./deploy:/deploy:ro"]
    environment:
      HATGAME_URL: ws://server:8765
      HATGAME_KEY: ${HATGAME_KEY}
      HATGAME_MQTT_PASSWORD: ${MQTT_BOTS_PASSWORD}
      BROKER: mqtt://bots@broker:1883
      PAGE: ${HATGAME_PUBLIC_URL:-http://127.0.0.1:8765}
    depends_on:
      broker: { condition: service_healthy }
      server: { condition: service_healthy }
    healthcheck:
      test: [CMD-SHELL, 'test -s "$${TMPDIR:-/tmp}/hatgame-code"']
      interval: 10s

volumes:
  log:
