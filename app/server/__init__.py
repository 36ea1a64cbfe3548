"""The web server: pages, the widgets' websocket, reports and rooms."""
