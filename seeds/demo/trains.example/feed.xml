<?xml version="1.0"?>
<rss version="2.0"><channel>
<title>Night Trains</title>
<link>http://trains.example/</link>
<item><title>Stockholm to Narvik</title><link>http://trains.example/narvik</link><pubDate>{900 days ago}</pubDate></item>
</channel></rss>
