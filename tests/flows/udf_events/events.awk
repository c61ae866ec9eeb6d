# Four paths, of which "?" has no area. `n` is 0 in every hundredth event, and `ms` is sometimes missing.
BEGIN {
    split("/api/a /api/b /shop/c ?", paths)
    print "time,path,n,ms"
    for (i = 0; i < count; i++)
        print 1768435200 + 30 * i "," paths[i % 4 + 1] "," i % 100 "," (i % 7 ? i % 1000 / 4 : "")
}
