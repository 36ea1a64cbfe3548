"""The command, the server, the page shell and the lesson's prose."""
