<?xml version="1.0"?>
<rss version="2.0"><channel>
<title>Shavings</title>
<link>http://bo.example/</link>
<item><title>Bracing a top</title><link>http://bo.example/bracing</link><pubDate>{5 days ago}</pubDate></item>
</channel></rss>
