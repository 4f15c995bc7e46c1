<?xml version="1.0"?>
<rss version="2.0"><channel>
<title>Shavings</title>
<link>http://bo.example/</link>
<item><title>Bracing a top</title><link>http://bo.example/bracing</link><pubDate>Sun, 20 Dec 2026 09:00:00 GMT</pubDate></item>
</channel></rss>
