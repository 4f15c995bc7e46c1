<?xml version="1.0"?>
<rss version="2.0"><channel>
<title>Night Trains</title>
<link>http://trains.example/</link>
<item><title>Stockholm to Narvik</title><link>http://trains.example/narvik</link><pubDate>Fri, 27 Nov 2026 09:00:00 GMT</pubDate></item>
</channel></rss>
